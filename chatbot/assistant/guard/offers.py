"""The prices that a statement can mean: its product's, or those of the variants that it names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from chatbot.assistant.guard.cues import holds
from chatbot.assistant.guard.names import names_option
from chatbot.assistant.guard.statements import Statement
from chatbot.assistant.guard.text import clauses
from chatbot.knowledge.listings import Listing, VariantListing


@dataclass(frozen=True)
class Offer:
    price: Decimal
    # The same as the price, where there is no sale.
    regular: Decimal


def offers(products: Iterable[Listing], statement: Statement, *, narrow: bool = True) -> set[Offer]:
    """Leaves out any in another currency than the statement's."""
    found = set()
    for product in products:
        if not statement.figure.may_be_in(product.currency):
            continue
        named = _named_variants(product, statement) if narrow else []
        items: Sequence[Listing | VariantListing] = named or (product, *product.variants)
        for item in items:
            # A variant without a price of its own sells at the product's.
            priced = product if item.price is None else item
            if priced.price is not None:
                found.add(Offer(priced.price, priced.regular_price or priced.price))
    return found


def _named_variants(product: Listing, statement: Statement) -> list[VariantListing]:
    if len(statement.figure.values) > 1 or holds("another", statement.lead):
        return []
    # "$95 in Large" comes first, then "Large is $95", then "in Large, it is $95".
    after = statement.trail if holds("variant_after", statement.trail) else ""
    for text in (f"{statement.lead} {after}", *clauses(statement.stretch)[-2:-1]):
        scores = [
            sum(names_option(text, option) for option in variant.options.values())
            for variant in product.variants
        ]
        if best := max(scores, default=0):
            return [v for v, score in zip(product.variants, scores, strict=True) if score == best]
    return []
