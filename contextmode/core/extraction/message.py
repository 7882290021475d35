"""A message prepared for matching, with the way back to what was typed."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from contextmode.core.language import HAN

# How far, in characters, the words around a value can bear on it.
REACH = 60

_PLAIN = str.maketrans("’‘“”‐‑‒–—−〜\t\r", "''\"\"------~  ")
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile(r"[!?;。\n]|(?<!\bno)\.(?= |$)", re.ASCII)
_CLAUSE_END = re.compile(
    rf"{_SENTENCE_END.pattern}|,(?!\d\d\d\b)|(?<=[{HAN}]) (?=[{HAN}])| - |\.\.", re.ASCII
)


@dataclass(frozen=True)
class Candidate:
    """A possible value at `message.text[start:end]`."""

    value: str
    start: int
    end: int
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    # It could be anything ("3500", "Dana Whitlock") until a cue or a question says what.
    bare: bool = False
    # Mentioned in passing ("is the $349 one better?"): it only fills an empty slot.
    passing: bool = False


class Message:
    """`text` is in half-width (NFKC); `lower` is the same in lower case, at the same offsets."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        self._origins: list[tuple[int, int]] = []
        pieces = []
        if typed.isascii() and typed.isprintable():
            pieces.append(typed)
        else:
            for start, end in _characters(typed):
                piece = _normalise(typed[start:end])
                pieces.append(piece)
                self._origins += [(start, end)] * len(piece)
        self.text = "".join(pieces)
        self.lower = self.text.replace("İ", "I").lower()  # The one letter that grows in lower case.
        self.has_han = _HAN.search(self.text) is not None

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._origins:
            return start, end
        return self._origins[start][0], self._origins[end - 1][1]

    def as_typed(self, start: int, end: int) -> str:
        """A span in half-width letters and digits, but with the customer's own punctuation."""
        if not self._origins:
            return self.text[start:end]
        typed = (self.typed[origin] for origin, _ in self._origins[start:end])
        pairs = zip(typed, self.text[start:end], strict=True)
        return "".join(own if own in "，（）—–’" else plain for own, plain in pairs)

    def matches(self, patterns: Mapping[str, re.Pattern[str]]) -> Iterator[re.Match[str]]:
        """The matches of each language's pattern."""
        for language, pattern in patterns.items():
            if language != "zh" or self.has_han:
                yield from pattern.finditer(self.lower)

    def before(self, pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        """The match of `pattern`, which ends in `\\Z`, just ahead of `start`."""
        return pattern.search(self.lower, max(0, start - REACH), start)

    def after(self, pattern: re.Pattern[str], end: int) -> re.Match[str] | None:
        return pattern.match(self.lower, end, end + REACH)

    def clause(self, start: int, end: int) -> tuple[int, int]:
        """The clause around a span, with the mark that closes it."""
        return _enclosing(self._clause_ends, start, end)

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        return _enclosing(self._sentence_ends, start, end)

    def sentences(self) -> list[str]:
        return [self.lower[start:end] for start, end in pairwise(self._sentence_ends)]

    @cached_property
    def _clause_ends(self) -> list[int]:
        return [0, *(mark.end() for mark in _CLAUSE_END.finditer(self.lower)), len(self.text)]

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [0, *(mark.end() for mark in _SENTENCE_END.finditer(self.lower)), len(self.text)]


def _enclosing(ends: list[int], start: int, end: int) -> tuple[int, int]:
    first, last = ends[bisect_right(ends, start) - 1], ends[bisect_right(ends, end - 1)]
    return max(first, start - 2 * REACH), min(last, end + 2 * REACH)


def _characters(text: str) -> Iterator[tuple[int, int]]:
    """The span of each character together with its accents, of which it can have a few."""
    start = 0
    for index, character in enumerate(text):
        if index and (index - start > 3 or not unicodedata.combining(character)):
            yield start, index
            start = index
    yield start, len(text)


@lru_cache(maxsize=8192)
def _normalise(character: str) -> str:
    category = unicodedata.category(character[0])
    if category == "Cf":  # Invisible marks, which come along with a pasted phone number.
        return ""
    if category == "Cs" or character[0] == "\0":
        return "\ufffd"
    plain = unicodedata.normalize("NFKC", character).translate(_PLAIN)
    # One ligature would swell to 18 letters, and 1½ would begin with 11.
    return character if len(plain) > 4 or "\u2044" in plain else plain
