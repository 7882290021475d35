"""Checks a reply against the orders that its tools have looked up."""

from collections.abc import Sequence
from decimal import Decimal

from chatbot.assistant.guard.roles import Role
from chatbot.assistant.guard.statements import Statement
from chatbot.languages import lexicon
from chatbot.store.orders import Order
from contextmode.core.text.keywords import keyword_pattern, mentions

_OF_AN_ORDER = lexicon.words("orders", "of_an_order")
_OWN_DEED = lexicon.pattern("orders", "own_deed")
_TRUE_OF = lexicon.groups("orders", "true_of")


def is_order_total(value: Decimal, statement: Statement, orders: Sequence[Order]) -> bool:
    """Whether this is an order's total, and is not presented as a price, fee or discount."""
    return (
        any(value == each.total and statement.figure.may_be_in(each.currency) for each in orders)
        and statement.role is Role.PLAIN
        and (not statement.named or mentions(statement.sentence, _OF_AN_ORDER))
    )


def without_true_status(sentence: str, orders: Sequence[Order]) -> str:
    """Removes verbs that report an order's real status, so they are not taken for claims."""
    if not orders or _OWN_DEED.search(sentence):
        return sentence
    kinds = ("any", *(order.status for order in orders))
    verbs = [verb for kind in kinds for verb in _TRUE_OF.get(kind, ())]
    return keyword_pattern(verbs).sub("…", sentence)
