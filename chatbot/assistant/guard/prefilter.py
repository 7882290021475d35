"""Fast checks that let the guard skip text with no figure in it, which is most of a reply."""

import re

from chatbot.assistant.guard.patterns import cue, starts
from chatbot.languages import lexicon as product_lexicon
from contextmode.core.extraction.recognisers.numbers import UNIT
from contextmode.core.languages import lexicon
from contextmode.core.text.keywords import keyword_pattern

_SMALL = lexicon.table("numbers", "small")
_NUMERAL = lexicon.pattern("numbers", "numeral").pattern
_OPENINGS = (
    *_SMALL,
    *lexicon.table("money", "symbols"),
    *product_lexicon.words("guard", "opening_words"),
)
_PREFIXES = {opening[:end] for opening in _OPENINGS for end in range(1, len(opening) + 1)}

_FIGURE = re.compile(
    rf"{keyword_pattern(_OPENINGS).pattern}|(?P<number>\d+(?:[.,]\d+)*|{_NUMERAL}+)"
)
_FIGURE_OR_PREFIX = re.compile(rf"{_FIGURE.pattern}|(?:{keyword_pattern(_PREFIXES).pattern}) ?\Z")
_TEN = product_lexicon.pattern("guard", "ten")
_CURRENCY_AFTER = lexicon.pattern("money", "currency_after")
_TOKEN = re.compile(r"[a-z]+|.", re.DOTALL)
_INSIDE = set(" ,.-~%w") | {
    token
    for phrase in (
        *_OPENINGS,
        *lexicon.table("numbers", "multipliers"),
        *lexicon.table("money", "names"),
        *product_lexicon.words("guard", "further_words"),
    )
    for token in _TOKEN.findall(phrase)
}


def first_possible_figure(text: str, start: int = 0) -> int | None:
    """The offset of the first number, number word or currency sign that may be a figure."""
    return next((s.start() for s in _FIGURE.finditer(text, start) if not _is_harmless(s)), None)


def unfinished_figure(text: str, start: int) -> int | None:
    """Where an ending begins that more text could turn into a figure: "19", "two hun", "20% o".

    The length of `text` if there is none, and None if it has no sign of a figure from `start` on.
    """
    first = _FIGURE_OR_PREFIX.search(text, start)
    if not first:
        return None
    # The last word may be incomplete, and any word may stand in "10% student discount".
    free = cue("after_percent", r"\Z").search(text, first.start())
    free_from = free.start() if free else len(text.rstrip("abcdefghijklmnopqrstuvwxyz"))
    unfinished = len(text)
    for token in reversed(list(_TOKEN.finditer(text, first.start()))):
        if _FIGURE_OR_PREFIX.match(text, token.start()):
            unfinished = token.start()
        elif token.start() < free_from and token[0] not in _INSIDE:
            break
    return unfinished


def _is_harmless(match: re.Match[str]) -> bool:
    """Whether the match cannot be an amount: 180分钟, the 7 of S7, or "this one"."""
    text, number = match.string, match["number"]
    after = text[match.end() :]
    if not (number or match[0] in _SMALL) or _CURRENCY_AFTER.match(after) or starts("rate", after):
        return False
    if not number:
        return bool(_SMALL[match[0]] < 10)
    return bool(
        (len(number) == 1 and not number.isdigit() and not _TEN.match(number))
        or (number.isdigit() and "a" <= text[match.start() - 1 : match.start()] <= "z")
        or UNIT.match(after)
        or starts("counter", after)
    )
