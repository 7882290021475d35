"""The built-in responder's sums: the goods, and delivery where the FAQ states it plainly."""

from collections.abc import Sequence
from decimal import Decimal

from chatbot.assistant import products
from chatbot.assistant.guard.figures import FigureKind
from chatbot.assistant.guard.roles import Role
from chatbot.assistant.guard.sources import figures_in
from chatbot.assistant.responders.built_in.phrases import say
from chatbot.knowledge import retrieval
from chatbot.knowledge.listings import Listing
from chatbot.knowledge.search.policies import CONFIDENT
from chatbot.shop.money import format_price
from contextmode.core.languages import Language

# A unit price, and how many.
Line = tuple[Decimal, int]


def lines_of(counted: Sequence[tuple[Listing, int]], question: str) -> list[Line]:
    """None, until the customer's words settle every price."""
    lines = []
    for product, count in counted:
        asked = products.variants_named(product, question)
        prices = {each.price for each in asked if each.price is not None} or product.prices
        if len(prices) != 1 or product.currency != counted[0][0].currency:
            return []
        lines.append((min(prices), count))
    return lines


def goods(lines: Sequence[Line], currency: str, language: Language) -> str:
    """Such as "2 × ¥199 + ¥99 = ¥497". Empty for a single piece."""
    if sum(count for _price, count in lines) < 2:
        return ""
    spelt = ((format_price(price, currency, language), count) for price, count in lines)
    parts = " + ".join(f"{count} × {price}" if count > 1 else price for price, count in spelt)
    return say(language, "total", sum=f"{parts} = {format_price(_sum(lines), currency, language)}")


def delivered(lines: Sequence[Line], currency: str, language: Language) -> str:
    """Empty unless the entry on delivery has one fee, and at most one sum from which it is free."""
    ranked = retrieval.search_faq(say(language, "delivery_question"), language)
    if not (lines and ranked and ranked[0].score >= CONFIDENT):
        return ""
    stated = figures_in(ranked[0].policy.answer, "")
    if any(
        s.figure.kind is not FigureKind.MONEY or not s.figure.may_be_in(currency) for s in stated
    ):
        return ""
    free_from = {value for s in stated if s.role is Role.THRESHOLD for value in s.figure.values}
    fees = {value for s in stated for value in s.figure.values} - free_from
    if len(fees) != 1 or len(free_from) > 1 or any(_sum(lines) >= each for each in free_from):
        return ""
    fee, whole = (format_price(min(fees) + more, currency, language) for more in (0, _sum(lines)))
    return say(language, "total_delivered", fee=fee, sum=whole)


def _sum(lines: Sequence[Line]) -> Decimal:
    return sum((price * count for price, count in lines), Decimal())
