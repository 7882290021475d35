"""Finds fixed strings and tags in text that arrives in pieces."""

import re
from collections.abc import Iterable

_OPENING_BRACKET = r"[<\[◁]"
# A square bracket ends a tag only once the next character shows that it is no Markdown link.
_UNFINISHED_TAG = rf"{_OPENING_BRACKET}[\w:/|｜]{{0,48}}\]?\Z"


def tag(names: Iterable[str]) -> str:
    """A pattern for a tag with one of `names`, in any brackets, letter case and namespace.

    It matches `<think>`, `[/THINK]`, `◁think▷`, `<seed:think>` and `<|end_of_thought|>`. The group
    `name` is always set, and `closing` is set for a closing tag.
    """
    edge = r"(?:(?P<closing>/|end_(?:of_)?)|(?:begin|start)_(?:of_)?)?"
    name = "|".join(map(re.escape, names))
    inside = rf"[|｜]?{edge}(?:\w{{1,12}}:)?(?P<name>{name})[|｜]?"
    return rf"{_OPENING_BRACKET}(?i:{inside})(?:[>▷]|\](?!\())"


def markers_or_tags(markers: Iterable[str], names: Iterable[str]) -> re.Pattern[str]:
    """Matches a marker or a tag, or what may be the beginning of one at the end of the text."""
    return re.compile("|".join([*map(_pattern, markers), _UNFINISHED_TAG, tag(names)]), re.ASCII)


def _pattern(marker: str) -> str:
    rest = ""
    for character in reversed(marker[1:]):
        rest = rf"(?:{re.escape(character)}{rest}|\Z)"
    # Looking behind after the first letter, and not before it, keeps the search fast.
    starts_a_word = r"(?<!\w.)" if marker[0].isalpha() else ""
    return re.escape(marker[0]) + starts_a_word + rest
