"""Finds the amounts, discounts and counts in a plain sentence."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache

from chatbot.assistant.guard.patterns import cue, ends, fills, holds, starts
from chatbot.assistant.guard.subjects import Mention
from contextmode.core.extraction.message import Message
from contextmode.core.extraction.recognisers.money import find_amounts
from contextmode.core.extraction.recognisers.numbers import TO_DIGITS, UNIT, numbers_in, value_of
from contextmode.core.text.normalise import has_han

MAX_QUANTITY, MAX_JOINED_COUNT = 999, 99
# Below this, a number with no currency and no word for price is a count or a size.
LEAST_BARE_PRICE = 10

_MASK = "\ufffc"
# What the money reader would take for the low end of a range: "K2 - $40", "$80 or $95".
_NO_RANGE = re.compile(r"(?<![$¥€£\d.,])\d+(?= ?- ?[$¥€£])|(?<= )or(?= [$¥€£])")
_CODE = re.compile("(?<=[a-z#])")
_TIMES = re.compile(r"(?<![a-z\d])(?<!\d )[x×] ?\Z")
# What stands before a subtracted figure: "$80 - ", "80元 - " or "$80 - 10% (".
MINUS = re.compile(r"(?:(?P<symbol>[$¥€£])[\d,.]+|\d[^\x00-\x7f]) - (?:\d+%[^($¥€£]{0,24}\()?\Z")
_LIST_MARK = re.compile(r"\W*\d{1,2}[.、)](?!\d)")
_OTHER_NOTATION = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:[. ]\d{3})+(?:,\d\d?)?|\d+,\d\d?)(?![.,]?\d)"
)
_SWAPPED = str.maketrans(". ,", ",,.")
# Part of a date, a time, a range, a size, a code or a phone number.
_JOINED = re.compile(r"\d[-:/]\d|\d ?[x×*] ?\d|[a-z]-\d")
_FRACTIONS = {"half_off": Decimal(50), "third_off": Decimal(33), "quarter_off": Decimal(25)}


class FigureKind(Enum):
    MONEY = auto()
    PERCENT_OFF = auto()
    PERCENT_FEE = auto()
    # "Buy two, get one free" is the value 2.1: the count bought, and in tenths the count given.
    FREE_ITEM = auto()


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    words: str
    # One value, or the two ends of a range.
    values: tuple[Decimal, ...]
    kind: FigureKind = FigureKind.MONEY
    # Nothing marks it as money, so it may as well be a size or a count.
    doubtful: bool = False

    def currency(self, expected: str) -> str:
        """`expected` settles what a bare number, "$" or "¥" means."""
        return _currency(self.words, expected)

    def may_be_in(self, currency: str) -> bool:
        return self.currency(currency) == currency

    def overlaps(self, spans: Iterable["Figure | Mention"]) -> bool:
        return any(span.start < self.end and self.start < span.end for span in spans)


def find_figures(
    sentence: str,
    mentions: Sequence[Mention] = (),
    heading: Callable[[int], str] = lambda _: "",
    *,
    doubtful: bool = False,
    foreign: bool = False,
) -> list[Figure]:
    """`heading` gives the table header or label that stands over a position.

    With `doubtful`, a bare number that no word follows counts too. In a `foreign` sentence, whose
    words we cannot read, every number and percentage does.
    """
    text = _in_our_notation(sentence) if foreign else sentence
    for name in mentions:
        if not name.weak:
            text = text[: name.start] + _MASK * (name.end - name.start) + text[name.end :]
    numbers = find_numbers(text)
    figures: list[Figure] = []
    for figure in [*_offers(text), *_percentages(text, numbers, foreign), *_amounts(text)]:
        if not figure.overlaps(figures):
            figures.append(figure)
    for number in numbers:
        if number.overlaps(figures) or _is_no_price(number, text):
            continue
        closed = starts("value_end", text[number.end :])
        if _is_bare_price(number, text, figures, heading(number.start), closed) or (
            closed and _follows_a_name(number, text, mentions)
        ):
            figures.append(number)
        elif (foreign or (doubtful and closed)) and _may_be_price(number, text):
            figures.append(replace(number, doubtful=True))
    return sorted(figures, key=lambda figure: figure.start)


def find_numbers(text: str) -> list[Figure]:
    message = Message(text)
    return [
        Figure(*message.typed_span(number.start, number.end), number.words, (value,))
        for number in numbers_in(message)
        if (value := _value(number.words)) is not None
    ]


def find_quantities(text: str, taken: Sequence[Figure | Mention]) -> frozenset[int]:
    """The counts above one, outside the spans that are `taken`."""
    return frozenset([2] if holds("pair", text) else []) | frozenset(
        int(value)
        for number in find_numbers(text)
        if 1 < (value := number.values[0]) <= MAX_QUANTITY and value == int(value)
        if not number.overlaps(taken)
        and not _is_code(number, text)
        and not _is_list_mark(number, text)
        if starts("times", text[number.end :])
        or any(fills("times", text[number.end : each.start]) for each in taken)
        or _follows_times(number, text)
        or (starts("quantity_end", text[number.end :]) and not _is_measure(number, text))
    )


def _follows_times(number: Figure, text: str) -> bool:
    """As in "mug × 2: $28"."""
    spaced = text.startswith(" ", number.end) and not _is_measure(number, text)
    ended = spaced or text.startswith(":", number.end)
    return ended and _TIMES.search(text, 0, number.start) is not None


def _value(words: str) -> Decimal | None:
    # cn2an reads 三点五, but not 三点五万.
    if fills("decimal_ten_thousands", words) and (head := value_of(words[:-1])):
        return head * 10_000
    return value_of(words)


@lru_cache(maxsize=1024)
def _currency(words: str, expected: str) -> str:
    amounts = find_amounts(words, expected)
    return amounts[0].currency if amounts else expected


def _amounts(text: str) -> Iterator[Figure]:
    text = _NO_RANGE.sub(lambda words: _MASK * len(words[0]), text)
    for amount in find_amounts(text):
        yield Figure(amount.start, amount.end, text[amount.start : amount.end], amount.values)


def _offers(text: str) -> Iterator[Figure]:
    if not holds("offer_sign", text):
        return
    for match in cue("free_item").finditer(text):
        counts = [number.values[0] for number in find_numbers(match[0])]
        bought, given = [*counts, Decimal(1), Decimal(1)][:2]
        if fills("some_for_fewer", match[0]):
            bought, given = given, bought - given
        yield Figure(*match.span(), match[0], (bought + given / 10,), FigureKind.FREE_ITEM)
    for name, rate in _FRACTIONS.items():
        for match in cue(name).finditer(text):
            yield Figure(*match.span(), match[0], (rate,), FigureKind.PERCENT_OFF)
    for match in cue("tenths").finditer(text):
        yield Figure(
            *match.span(), match[0], (100 - _share_paid(match[0]),), FigureKind.PERCENT_OFF
        )


def _percentages(text: str, numbers: list[Figure], foreign: bool) -> Iterator[Figure]:
    for number in numbers:
        start, end = number.start, number.end
        if sign := cue("percent").match(text, end + text.startswith(" ", end)):
            end = sign.end()
        elif sign := cue("percent_first", r"\Z").search(text, max(0, start - 4), start):
            start = sign.start()
        else:
            continue
        if ends("percent_fee_before", text[:start]) or starts("percent_fee_after", text[end:]):
            yield replace(number, start=start, end=end, kind=FigureKind.PERCENT_FEE)
        elif (
            ends("percent_off_before", text[:start])
            or starts("percent_off_after", text[end:])
            # Without a symbol it may be a dash, as in 199元 - 100%纯棉.
            or ((minus := MINUS.search(text, 0, start)) and minus["symbol"])
        ):
            yield replace(number, start=start, end=end, kind=FigureKind.PERCENT_OFF)
        elif foreign:
            yield replace(number, start=start, end=end, kind=FigureKind.PERCENT_OFF, doubtful=True)


def _share_paid(tenths: str) -> Decimal:
    """7折, 85折, 8.5折 and 八五折 give the digits of the share that is paid."""
    digits = map(int, filter(str.isdecimal, tenths.translate(TO_DIGITS)))
    return sum((digit * Decimal(10) ** (1 - at) for at, digit in enumerate(digits)), Decimal(0))


def _in_our_notation(text: str) -> str:
    """Rewrites 2.999,50 and 2 999,50 as 2,999.50, keeping the text's length."""
    return _OTHER_NOTATION.sub(lambda number: number[0].translate(_SWAPPED), text)


def _may_be_price(number: Figure, text: str) -> bool:
    joined = _JOINED.search(text, max(number.start - 3, 0), number.end + 3)
    return number.values[0] >= LEAST_BARE_PRICE and not joined


def _is_no_price(number: Figure, text: str) -> bool:
    return (
        _is_code(number, text)
        or _is_measure(number, text)
        or _is_list_mark(number, text)
        or starts("counter", text[number.end :])
    )


def _is_list_mark(number: Figure, text: str) -> bool:
    mark = _LIST_MARK.match(text)
    return bool(mark and mark.end() > number.end)


def _follows_a_name(number: Figure, text: str, mentions: Sequence[Mention]) -> bool:
    """As in "the kettle is 40" or, since Chinese needs no verb there, 沙发九千八."""
    names = [mention for mention in mentions if mention.products and mention.start < number.start]
    if not names or number.values[0] < LEAST_BARE_PRICE or number.overlaps(names):
        return False
    gap = text[names[-1].end : number.start]
    return fills("valued", _MASK + gap) or (not gap.strip() and has_han(text))


def _is_bare_price(
    number: Figure, text: str, figures: list[Figure], heading: str, closed: bool
) -> bool:
    before, after = text[: number.start], text[number.end :]
    large = number.values[0] >= LEAST_BARE_PRICE
    if large and starts("priced_after", after):
        return True
    if ends("priced", before):
        counted = re.match(" ?[a-z]", after) and not closed
        return not counted and (large or number.words[0].isdigit())
    if closed and holds("price_word", heading):
        return not before.rpartition("|")[2].strip(" -~")
    continued = any(
        figure.kind is FigureKind.MONEY and fills("continued", before[figure.end :])
        for figure in figures
        if figure.end <= number.start and not figure.doubtful
    )
    return closed and large and (continued or ends("valued", before) or ends("listed", before))


def _is_code(number: Figure, text: str) -> bool:
    """Whether the number is part of a model name: true for "K2" and "x200", not "mug x2"."""
    counted = number.values[0] <= MAX_JOINED_COUNT and ends("times", text[: number.start])
    return _CODE.match(text, number.start) is not None and not counted


def _is_measure(number: Figure, text: str) -> bool:
    return bool(UNIT.match(text, number.end)) or starts("measure", text[number.end :])
