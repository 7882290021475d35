"""Links into the store: to a product's page, and to its own cart, filled with a basket."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.conf import settings

from chatbot.knowledge.listings import Listing, VariantListing
from chatbot.shop import links
from chatbot.shop.models import current_shop
from chatbot.store.basket import Basket, Key
from chatbot.store.connection import connected_store

SHOPIFY = "/cart/<{id}:{quantity},>"
WOOCOMMERCE = "/checkout-link/?products=<{id}:{quantity},>"
OLD_WOOCOMMERCE = "/cart/?add-to-cart={id}&quantity={quantity}"


@dataclass(frozen=True)
class Checkout:
    # For the whole basket. Empty where there is none.
    url: str = ""
    # Where no address takes the whole basket, one for each line that has one.
    line_urls: Mapping[Key, str] = field(default_factory=dict)


def checkout_for(basket: Basket) -> Checkout:
    """Lines that are not for sale are left out."""
    lines = {
        line.key: {**_fields(line.product, line.variant), "quantity": line.quantity}
        for line in basket.for_sale
        if line.product
    }
    if not (lines and (pattern := _checkout_pattern(len(lines)))):
        return Checkout()
    whole = len(lines) == 1 or links.takes_several(pattern)
    if whole and (url := links.fill(pattern, list(lines.values()))):
        return Checkout(url)
    if links.takes_several(pattern):
        # Such an address replaces the store's cart, so one for each line would lose the others.
        return Checkout()
    each = {key: links.fill(pattern, [line]) for key, line in lines.items()}
    return Checkout(line_urls={key: url for key, url in each.items() if url})


def product_url(product: Listing) -> str:
    if product.url:
        return product.url
    pattern = _own(current_shop().product_pattern)
    return links.fill(pattern, [_fields(product)]) if pattern else ""


def _checkout_pattern(lines: int) -> str:
    if pattern := _own(current_shop().checkout_pattern):
        return pattern
    store = connected_store()
    if store is None:
        return ""
    if store.platform == "shopify":
        return store.url + SHOPIFY
    return store.url + (WOOCOMMERCE if store.has_checkout_link else OLD_WOOCOMMERCE)


def _own(pattern: str) -> str:
    """The pattern as a full address. A bare path is the demo's, and unused with a store."""
    if not pattern.startswith("/"):
        return pattern
    return "" if connected_store() else settings.CHATBOT_URL + pattern


def _fields(product: Listing, variant: VariantListing | None = None) -> dict[str, object]:
    offer = variant or product
    return {"id": offer.cart_id, "sku": offer.sku, "handle": product.handle}
