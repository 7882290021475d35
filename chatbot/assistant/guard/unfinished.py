"""Finds the end of a text that more text could turn into a figure: "19", "two hun", "20% o"."""

import re

from chatbot.assistant.guard.cues import cue, words
from contextmode.core.extraction import vocabulary

_TOKEN = re.compile(r"[a-z]+|.", re.DOTALL)
_NUMERAL = vocabulary.pattern("numbers", "numeral")
_LAST_WORD = re.compile(r"[a-z]*\Z")

_OPENINGS = (
    *vocabulary.table("numbers", "small"),
    *vocabulary.table("money", "symbols"),
    *words("opening_words"),
)
_PARTS_OF_OPENINGS = {opening[:end] for opening in _OPENINGS for end in range(1, len(opening) + 1)}
_OPENING = re.compile(rf"(?:{'|'.join(map(re.escape, _OPENINGS))})(?:(?<![a-z])|(?![a-z]))")
_INSIDE = set(" ,.-~%w") | {
    token
    for phrase in (
        *_OPENINGS,
        *vocabulary.table("numbers", "multipliers"),
        *vocabulary.table("money", "names"),
        *words("further_words"),
    )
    for token in _TOKEN.findall(phrase)
}


def unfinished_figure(text: str) -> int:
    """Where it starts, or else the length of `text`."""
    # The last word may be incomplete, and any word may stand in "10% student discount".
    free = cue("after_percent", r"\Z").search(text) or _LAST_WORD.search(text)
    free_from = free.start() if free else len(text)
    start = len(text)
    for token in reversed(list(_TOKEN.finditer(text))):
        at = token.start()
        is_digit = token[0].isdigit() or _NUMERAL.match(token[0])
        if is_digit or _OPENING.match(text, at) or text[at:] in _PARTS_OF_OPENINGS:
            start = at
        elif at < free_from and token[0] not in _INSIDE:
            break
    return start
