"""Finds the amounts, discounts and counts in a plain sentence."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto

from chatbot.assistant.guard.cues import cue, ends, fills, holds, starts
from chatbot.assistant.guard.names import Mention
from contextmode.core.extraction.message import Message
from contextmode.core.extraction.recognisers.money import find_amounts
from contextmode.core.extraction.recognisers.numbers import UNIT, numbers_in, value_of

MAX_QUANTITY = 999
# Below this, a number with no currency and no word for price is a count or a size.
LEAST_BARE_PRICE = 10

_MASK = "\ufffc"
# What the money reader would take for the low end of a range: "K2 - $40", "$80 or $95".
_NO_RANGE = re.compile(r"(?<![$¥€£\d.,])\d+(?= ?- ?[$¥€£])|(?<= )or(?= [$¥€£])")
_LIST_MARK = re.compile(r"\W*\d{1,2}[.、)](?!\d)")
_FRACTIONS = {"half_off": Decimal(50), "third_off": Decimal(33), "quarter_off": Decimal(25)}


class Kind(Enum):
    MONEY = auto()
    PERCENT_OFF = auto()
    # "Buy two, get one free" is the value 2.1: the count bought, and in tenths the count given.
    FREE_ITEM = auto()


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    words: str
    # One value, or the two ends of a range.
    values: tuple[Decimal, ...]
    kind: Kind = Kind.MONEY

    def currency(self, expected: str) -> str:
        """`expected` settles what a bare number, "$" or "¥" means."""
        amounts = find_amounts(self.words, expected)
        return amounts[0].currency if amounts else expected

    def may_be_in(self, currency: str) -> bool:
        return self.currency(currency) == currency

    def overlaps(self, spans: Iterable["Figure | Mention"]) -> bool:
        return any(span.start < self.end and self.start < span.end for span in spans)


def find_figures(
    sentence: str, mentions: Sequence[Mention] = (), heading: Callable[[int], str] = lambda _: ""
) -> list[Figure]:
    """`heading` gives the table header or label that stands over a position."""
    text = sentence
    for name in mentions:
        if not name.weak:
            text = text[: name.start] + _MASK * (name.end - name.start) + text[name.end :]
    numbers = find_numbers(text)
    figures: list[Figure] = []
    for figure in [*_discounts(text, numbers), *_amounts(text)]:
        if not figure.overlaps(figures):
            figures.append(figure)
    for number in numbers:
        if not number.overlaps(figures) and _is_bare_price(number, text, figures, heading):
            figures.append(number)
    return sorted(figures, key=lambda figure: figure.start)


def find_numbers(text: str) -> list[Figure]:
    message = Message(text)
    return [
        Figure(*message.typed_span(number.start, number.end), number.words, (value,))
        for number in numbers_in(message)
        if (value := value_of(number.words)) is not None
    ]


def find_quantities(text: str, taken: Sequence[Figure | Mention]) -> frozenset[int]:
    """The counts above one, outside the spans that are `taken`."""
    return frozenset(
        int(value)
        for number in find_numbers(text)
        if 1 < (value := number.values[0]) <= MAX_QUANTITY and value == int(value)
        if not number.overlaps(taken) and not _is_code(number, text)
        if starts("times", text[number.end :])
        or (starts("quantity_end", text[number.end :]) and not _is_measure(number, text))
    )


def _amounts(text: str) -> Iterator[Figure]:
    text = _NO_RANGE.sub(lambda words: _MASK * len(words[0]), text)
    for amount in find_amounts(text):
        yield Figure(amount.start, amount.end, text[amount.start : amount.end], amount.values)


def _discounts(text: str, numbers: list[Figure]) -> Iterator[Figure]:
    for match in cue("free_item").finditer(text):
        counts = [number.values[0] for number in find_numbers(match[0])]
        bought, given = [*counts, Decimal(1), Decimal(1)][:2]
        yield Figure(*match.span(), match[0], (bought + given / 10,), Kind.FREE_ITEM)
    for name, rate in _FRACTIONS.items():
        for match in cue(name).finditer(text):
            yield Figure(*match.span(), match[0], (rate,), Kind.PERCENT_OFF)
    for match in cue("tenths").finditer(text):
        yield Figure(*match.span(), match[0], (100 - _share_paid(match[0]),), Kind.PERCENT_OFF)
    for number in numbers:
        start, end = number.start, number.end
        if sign := cue("percent").match(text, end + text.startswith(" ", end)):
            end = sign.end()
        elif sign := cue("percent_first", r"\Z").search(text, 0, start):
            start = sign.start()
        if sign and (
            ends("percent_off_before", text[:start]) or starts("percent_off_after", text[end:])
        ):
            yield replace(number, start=start, end=end, kind=Kind.PERCENT_OFF)


def _share_paid(tenths: str) -> Decimal:
    """7折, 85折, 8.5折 and 八五折 give the digits of the share that is paid."""
    digits = [value_of(digit) or 0 for digit in re.findall(r"[\d一二两三四五六七八九]", tenths)]
    return sum((digit * Decimal(10) ** (1 - at) for at, digit in enumerate(digits)), Decimal(0))


def _is_bare_price(
    number: Figure, text: str, figures: list[Figure], heading: Callable[[int], str]
) -> bool:
    before, after = text[: number.start], text[number.end :]
    mark = _LIST_MARK.match(text)
    if _is_code(number, text) or _is_measure(number, text) or (mark and mark.end() > number.end):
        return False
    if starts("counter", after):
        return False
    closed, large = starts("value_end", after), number.values[0] >= LEAST_BARE_PRICE
    if ends("priced", before):
        counted = re.match(" ?[a-z]", after) and not closed
        return not counted and (large or number.words[0].isdigit())
    if closed and holds("price_word", heading(number.start)):
        return not before.rpartition("|")[2].strip(" -~")
    continued = any(
        figure.kind is Kind.MONEY and fills("continued", before[figure.end :])
        for figure in figures
        if figure.end <= number.start
    )
    return closed and large and (continued or ends("valued", before))


def _is_code(number: Figure, text: str) -> bool:
    return re.search(r"[a-z#]\Z", text[: number.start]) is not None and not ends(
        "times", text[: number.start]
    )


def _is_measure(number: Figure, text: str) -> bool:
    return bool(UNIT.match(text, number.end)) or starts("measure", text[number.end :])
