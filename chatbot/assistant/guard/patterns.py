"""Tests text against the patterns of `guard.toml`, each in every language at once."""

import re
from functools import cache

from chatbot.languages import lexicon
from contextmode.core.languages import WHOLE_WORDS
from contextmode.core.text.sentences import CLAUSE_END

# How far back a cue that touches a figure can begin.
REACH = 80


def holds(name: str, text: str) -> bool:
    return cue(name).search(text) is not None


def starts(name: str, text: str) -> bool:
    return cue(name).match(text.lstrip(" ")) is not None


def ends(name: str, text: str) -> bool:
    return cue(name, r" ?\Z").search(text, max(0, len(text) - REACH)) is not None


def fills(name: str, text: str) -> bool:
    return cue(name).fullmatch(text.strip()) is not None


@cache
def cue(name: str, ending: str = "") -> re.Pattern[str]:
    return lexicon.pattern("guard", name, WHOLE_WORDS + ending, re.UNICODE)


def subject_clauses(text: str) -> list[str]:
    """The clauses without their marks, each with one subject. The last one may be empty."""
    return _CLAUSE_END.split(text)


# A price follows its name after a dash or, in Chinese, a space. A contrast starts a new subject.
_CLAUSE_END = re.compile(
    rf"(?! )(?:{CLAUSE_END.pattern}) ?|{lexicon.pattern('guard', 'contrast').pattern}",
    CLAUSE_END.flags,
)
