"""The limits of slots and rules, and what is wrong with a pattern, in an operator's words."""

import re
from collections.abc import Collection, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from contextmode.core.extraction.engine import MAX_VALUE_LENGTH
from contextmode.core.extraction.patterns import (
    MAX_PATTERN_LENGTH,
    InvalidPattern,
    PatternFault,
    compile_pattern,
)

MAX_SLOTS = 100
MAX_RULES = 500
MAX_WORDS = 500
MAX_WORD_LENGTH = 100
MAX_VALUES = 500
MAX_KEYWORDS = 2000
MAX_EXAMPLES = 50
MAX_EXAMPLE_LENGTH = 500
MAX_PRIORITY = 1000
MAX_WITHIN = 20

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

PATTERN_FAULTS = {
    PatternFault.EMPTY: _(r"Write a pattern, such as size (\d{2})."),
    PatternFault.TOO_LONG: _(
        "A pattern can have up to %(limit)s characters. Split it into several rules."
    ),
    PatternFault.TOO_COMPLEX: _(
        "This pattern is too costly to run on every message. Use smaller counts in {…}, "
        "or split it into several rules."
    ),
    PatternFault.MATCHES_NOTHING: _(
        "Every part of this pattern is optional, so it would match any message. "
        "Use + in place of *, or remove a ? or a stray |."
    ),
    PatternFault.LOOKAROUND: _(
        "Patterns cannot look ahead or behind, as “%(fragment)s” does. Put round brackets around "
        "the part to keep, or list the neighbouring words under “When it applies”."
    ),
    PatternFault.BACKREFERENCE: _(
        "Patterns cannot refer back to an earlier part, as “%(fragment)s” does. "
        "Write that part out again."
    ),
    PatternFault.PARENTHESIS: _(
        r"A round bracket has no partner. To look for a bracket itself, write \( or \)."
    ),
    PatternFault.BRACKET: _(
        r"The square bracket in “%(fragment)s” is never closed. "
        r"Add ], or write \[ to look for the bracket itself."
    ),
    PatternFault.RANGE: _(
        "“%(fragment)s” is no range of characters. "
        "A range runs from low to high, such as 0-9 or a-z."
    ),
    PatternFault.REPETITION: _(
        r"“%(fragment)s” cannot repeat anything here. *, + and {…} follow the thing to repeat, "
        r"once, with counts from low to high and up to 1000. To look for + itself, write \+."
    ),
    PatternFault.ESCAPE: _(
        r"“%(fragment)s” means nothing in a pattern. Use \d for a digit, \s for a space, "
        r"\p{Han} for a Chinese character and \\ for a backslash."
    ),
    PatternFault.SYNTAX: _(
        "The pattern cannot be read at “%(fragment)s”. "
        "Put a backslash before a sign that should stand for itself."
    ),
}


def check_pattern(source: str) -> None:
    try:
        compile_pattern(source)
    except InvalidPattern as fault:
        params = {"fragment": fault.fragment[:40], "limit": MAX_PATTERN_LENGTH}
        raise ValidationError(PATTERN_FAULTS[fault.code], fault.code, params) from fault


def validate_text(text: str) -> None:
    if _UNSTORABLE.search(text):
        raise ValidationError(_("This holds a character that cannot be stored."))


def validate_line(text: str) -> None:
    validate_text(text)
    if "\n" in text or "\r" in text:
        raise ValidationError(_("“%(text)s” must stay on one line."), params={"text": text[:40]})


def validate_words(words: Sequence[str]) -> None:
    _check_entries(words, MAX_WORDS, MAX_WORD_LENGTH)


def validate_examples(examples: Sequence[str]) -> None:
    _check_entries(examples, MAX_EXAMPLES, MAX_EXAMPLE_LENGTH)


def validate_keywords(keywords: Mapping[str, Sequence[str]]) -> None:
    _check_entries(keywords, MAX_VALUES, MAX_VALUE_LENGTH)
    every_word = [word for words in keywords.values() for word in words]
    _check_entries(every_word, MAX_KEYWORDS, MAX_WORD_LENGTH)
    meanings: dict[str, str] = {}
    for value, words in keywords.items():
        if not words:
            raise ValidationError(_("“%(value)s” has no words."), params={"value": value})
        for word in words:
            if (other := meanings.setdefault(word.lower(), value)) != value:
                raise ValidationError(
                    _("“%(word)s” cannot mean both “%(one)s” and “%(other)s”."),
                    params={"word": word, "one": other, "other": value},
                )


def validate_value_labels(labels: Mapping[str, Mapping[str, str]]) -> None:
    _check_entries(labels, MAX_VALUES, MAX_VALUE_LENGTH)
    for by_language in labels.values():
        validate_words(list(by_language.values()))


def _check_entries(entries: Collection[str], most: int, longest: int) -> None:
    if len(entries) > most:
        raise ValidationError(
            _("There are %(count)s entries, and the limit is %(limit)s."),
            params={"count": len(entries), "limit": most},
        )
    for entry in entries:
        validate_line(entry)
        if not entry.strip():
            raise ValidationError(_("An entry is empty."))
        if len(entry) > longest:
            raise ValidationError(
                _("“%(text)s…” is longer than %(limit)s characters."),
                params={"text": entry[:40], "limit": longest},
            )
