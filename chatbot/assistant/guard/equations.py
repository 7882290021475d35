"""Checks the result of a sum that a reply writes out, by doing it."""

import re
from collections.abc import Sequence

from chatbot.assistant.guard.figures import FigureKind
from chatbot.assistant.guard.statements import Statement
from chatbot.assistant.guard.totals import ZERO, among

_SIGN = re.compile(r" ?\+| - ")
_NO_PLAIN_TERM = re.compile(r"[×*=]")


def adds_up(statements: Sequence[Statement]) -> bool:
    """Whether the last is what those before it come to: "$80 + shipping $6 - coupon $5 = $81"."""
    *terms, result = statements
    if result.stretch.strip() != "=":
        return False
    total = ZERO
    for count, term in enumerate(reversed(terms), 1):
        sign = _SIGN.match(term.stretch) if count < len(terms) else None
        if term.figure.kind is not FigureKind.MONEY or (
            sign and _NO_PLAIN_TERM.search(term.stretch)
        ):
            return False
        total += term.figure.values[0] * (-1 if sign and "-" in sign[0] else 1)
        if not sign:
            return count > 1 and among(result.figure.values[0], [total])
    return False
