"""The prices that a statement can mean: its product's, or those of the variants in question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from chatbot.assistant.guard.patterns import ends, holds, starts, subject_clauses
from chatbot.assistant.guard.statements import Statement
from chatbot.assistant.products import variants_named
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
        named = _variants_meant(product, statement) if narrow and len(product.prices) > 1 else []
        items: Sequence[Listing | VariantListing] = named or (product, *product.variants)
        found |= {
            Offer(each.price, each.regular_price or each.price)
            for each in items
            if each.price is not None
        }
    return found


def prices(products: Iterable[Listing], statement: Statement) -> set[Decimal]:
    return {offer.price for offer in offers(products, statement, narrow=False)}


def is_range(statement: Statement) -> bool:
    lowest = ends("lowest", statement.lead) or starts("lowest", statement.trail)
    return lowest or len(statement.figure.values) > 1


def _variants_meant(product: Listing, statement: Statement) -> list[VariantListing]:
    if len(statement.figure.values) > 1 or holds("another", statement.lead):
        return []
    # "$95 in Large" comes first, then "Large is $95", then "in Large, it is $95".
    after = statement.trail if holds("variant_after", statement.trail) else ""
    # In "$80 in Small or $95 in Large", what stands before $95 belongs to $80.
    lead = "" if after and holds("variant_after", statement.lead) else statement.lead
    for text in (f"{lead} {after}", *subject_clauses(statement.stretch)[-2:-1]):
        if named := variants_named(product, text):
            return named
    # Failing those, it answers what the customer asked for, unless it speaks of other variants.
    asked = [] if is_range(statement) else variants_named(product, statement.asked.get(product, ""))
    return asked and [*asked, *variants_named(product, statement.earlier + statement.sentence)]
