"""Checks what a reply says about the basket."""

from decimal import Decimal

from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.patterns import ends, holds, starts
from chatbot.assistant.guard.roles import Role
from chatbot.assistant.guard.statements import Statement
from chatbot.assistant.guard.subjects import Subjects
from chatbot.assistant.guard.totals import Use, among
from chatbot.assistant.products import variants_named
from chatbot.knowledge.listings import Listing
from chatbot.store.basket import Basket


def is_true_of_basket(claim: str, truth: GroundTruth) -> bool:
    """`claim` is the folded clause. It may use the database, unless the basket was never used."""
    if holds("intention", claim):
        return True
    if not truth.has_basket:
        return False
    named = [m.products for m in Subjects(truth).mentions(claim) if m.products and not m.weak]
    unnamed = [[*truth.basket.products, *truth.listings(truth.basket_changed)]]
    if not named and truth.basket_changed and holds("taken_out", claim):
        # What was taken out may have gone from the catalogue.
        return True
    return all(any(_holds_for(p, claim, truth) for p in meant) for meant in named or unnamed)


def as_basket_amount(value: Decimal, statement: Statement, basket: Basket) -> Use | None:
    """The subtotal, or the total of a line of the product that is spoken of."""
    if statement.role is not Role.PLAIN or not statement.figure.may_be_in(basket.currency):
        return None
    if ends("each", statement.lead) or starts("each", statement.trail):
        return None
    summing = holds("total", statement.clause) or holds("basket", statement.clause)
    totals = [
        line.total
        for line in basket.for_sale
        if line.quantity > 1 and line.product in statement.products
        if summing or line.quantity in statement.quantities
    ]
    if summing and basket.for_sale:
        totals.append(basket.subtotal)
    return Use.SUM if among(value, totals, statement.leeway) else None


def misstates_subtotal(statement: Statement, basket: Basket) -> bool:
    """Whether the amount is presented as the basket's total, but differs from it."""
    return (
        bool(basket.for_sale)
        and ends("basket_total", statement.lead)
        and not holds("beside_basket", statement.sentence)
        and not among(statement.figure.values[0], [basket.subtotal], statement.leeway)
    )


def _holds_for(product: Listing, claim: str, truth: GroundTruth) -> bool:
    changed = product.id in truth.basket_changed
    held = [line.variant for line in truth.basket.lines_of(product)]
    if holds("taken_out", claim):
        return changed or not held
    said = variants_named(product, claim)
    right_variant = not said or any(variant in said for variant in held)
    # "Added" tells of this turn, and "is in your basket" of any.
    timely = changed or holds("long_since", claim) or not holds("basket_verb", claim)
    return bool(held) and right_variant and timely
