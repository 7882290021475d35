"""What the shop knows that bears on one message, fresh from the database and ready to show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum


@dataclass(frozen=True)
class VariantListing:
    sku: str
    options: Mapping[str, str]
    price: Decimal | None
    regular_price: Decimal | None = None
    in_stock: bool | None = None
    stock: int | None = None


@dataclass(frozen=True)
class Listing:
    """A visible product, in the customer's language where the catalogue has it."""

    id: int
    # The catalogue's name, which is the value of the `product` slot.
    name: str
    # The name to show this customer.
    title: str
    sku: str
    currency: str
    # What a customer pays now: the lowest, where variants differ.
    price: Decimal | None
    # The price before the sale, while there is one.
    regular_price: Decimal | None = None
    in_stock: bool | None = None
    stock: int | None = None
    aliases: tuple[str, ...] = ()
    description: str = ""
    specifications: Mapping[str, str] = field(default_factory=dict)
    variants: tuple[VariantListing, ...] = ()
    url: str = ""
    image_url: str = ""
    # As the catalogue has it: "Clothing > Hoodies".
    category: str = ""


@dataclass(frozen=True)
class Policy:
    id: int
    title: str
    answer: str
    # Whether this is the answer to give, rather than one that may help.
    confident: bool


class Purpose(StrEnum):
    """Why the products are there."""

    # The product in focus, which this message does not ask about.
    BACKGROUND = "background"
    DETAIL = "detail"
    # Several fit the customer's words, so the bot asks which.
    CHOICE = "choice"
    COMPARISON = "comparison"
    RECOMMENDATION = "recommendation"


@dataclass(frozen=True)
class Budget:
    low: Decimal | None = None
    high: Decimal | None = None
    currency: str = ""


@dataclass(frozen=True)
class Asked:
    """What a message asks of the products, in the words of their listings."""

    price: bool = False
    stock: bool = False
    # How many the price is asked for.
    quantity: int = 1
    # Keys of `Listing.specifications`.
    specifications: tuple[str, ...] = ()
    # Keys of `VariantListing.options`: "Colour", for "which colours?" and for "in blue?" alike.
    option_names: tuple[str, ...] = ()
    # The values that the customer named and that some variant has, by option name.
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Colours and sizes that the customer named and that no variant has, as typed.
    missing_options: tuple[str, ...] = ()
    # The sentences of the description that speak of what no specification or option does.
    passages: tuple[str, ...] = ()
    # It asks about a feature of which the listing says nothing.
    unlisted: bool = False


@dataclass(frozen=True)
class Knowledge:
    products: tuple[Listing, ...] = ()
    purpose: Purpose = Purpose.BACKGROUND
    # The catalogue's name of the one product under discussion after this message.
    focus: str | None = None
    policies: tuple[Policy, ...] = ()
    asked: Asked = Asked()
    # The customer's words for a product that the shop does not sell. Any products are
    # alternatives to it.
    not_sold: str = ""
    # Nothing fits the budget, so the products are those that come closest.
    outside_budget: bool = False
