"""The patterns of `cues.toml`, each in every language at once."""

import re
import tomllib
from functools import cache
from importlib.resources import files

# How far back a cue that touches a figure can begin.
REACH = 80

_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_NOT_INSIDE_A_WORD = "(?:(?<![a-z])|(?![a-z]))"
_LANGUAGES = tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))


def holds(name: str, text: str) -> bool:
    return cue(name).search(text) is not None


def starts(name: str, text: str) -> bool:
    return cue(name).match(text.lstrip(" ")) is not None


def ends(name: str, text: str) -> bool:
    return cue(name, r" ?\Z").search(text, max(0, len(text) - REACH)) is not None


def fills(name: str, text: str) -> bool:
    return cue(name).fullmatch(text.strip()) is not None


def words(name: str) -> list[str]:
    """An entry that is a plain list."""
    return [word for entries in _LANGUAGES.values() for word in entries[name].split("|")]


@cache
def cue(name: str, ending: str = "") -> re.Pattern[str]:
    choices = "|".join(_expand(entries, name) for entries in _LANGUAGES.values() if name in entries)
    if not choices:
        raise KeyError(name)
    return re.compile(f"{_NOT_INSIDE_A_WORD}(?:{choices}){_NOT_INSIDE_A_WORD}{ending}")


def _expand(entries: dict[str, str], name: str) -> str:
    entry = re.sub(r"\n\s*", "", entries[name])
    return _REFERENCE.sub(lambda other: f"(?:{_expand(entries, other[1])})", entry)
