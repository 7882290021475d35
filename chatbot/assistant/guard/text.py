"""A reply as the guard reads it: plain, in sentences and clauses."""

import re
import unicodedata
from functools import lru_cache

from contextmode.core.language import fold

# A full stop counts once the next character shows that it is no decimal point.
SENTENCE_END = re.compile(r"[!?。\n]|(?<!\bapprox)(?<!\bvs)(?<!\bincl)(?<!\bu\.s)\.(?= )")
_CLAUSE_END = re.compile(r", |,(?!\d)|[;。!?\n]|\. | but | while | whereas |但是?|不过")
# A Chinese comma keeps a space, so that it cannot be taken for a thousands separator.
_REPLACED = {"，": ", ", "*": "", "_": "", "`": "", "\\": "", "–": "-", "—": "-", "\t": " "}


@lru_cache(maxsize=8192)
def plain_character(character: str) -> str:
    if character in _REPLACED:
        return _REPLACED[character]
    return "" if unicodedata.category(character) in {"Cf", "Cs"} else fold(character)


def plain(text: str) -> str:
    """In lower case and half-width, without Markdown's emphasis or invisible marks."""
    return re.sub(" +", " ", "".join(map(plain_character, text)))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(plain(text)) if sentence.strip()]


def clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(text)


class Unjudged:
    """The end of a reply that has yet to be judged, both as written and in plain."""

    def __init__(self) -> None:
        self.written = ""
        self.plain = ""
        # Where in `written` each plain character came from.
        self._origins: list[int] = []
        self._shown = 0

    def add(self, piece: str) -> None:
        for origin, character in enumerate(piece, len(self.written)):
            for letter in plain_character(character):
                if letter != " " or not self.plain.endswith(" "):
                    self.plain += letter
                    self._origins.append(origin)
        self.written += piece

    def show(self, end: int) -> str:
        """What is written before `plain[end]` and has not been shown yet."""
        start, self._shown = self._shown, max(self._shown, self.origin(end))
        return self.written[start : self._shown]

    def origin(self, position: int) -> int:
        return self._origins[position] if position < len(self.plain) else len(self.written)

    def drop(self, end: int) -> None:
        cut = self.origin(end)
        self.written, self.plain = self.written[cut:], self.plain[end:]
        self._origins = [origin - cut for origin in self._origins[end:]]
        self._shown -= cut
