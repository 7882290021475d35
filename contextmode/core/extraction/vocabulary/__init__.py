"""What the recognisers know of each language: a TOML file to a topic, a table to a language.

An entry is a regular expression over lower-case, half-width text, or a table from words to their
meanings. Line breaks and the indentation after them are ignored. `{name}` stands for another entry
of the same language (for a table, any of its words), and `{topic.name}` for one in another file.
Repetitions are bounded, so that matching stays linear in the length of the text.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from contextmode.core.language import HAN

_REFERENCE = re.compile(r"\{(?:([a-z]+)\.)?([a-z_]+)\}")
_LINE_BREAK = re.compile(r"\A  |\n *")


def pattern(topic: str, name: str, template: str = "{}") -> re.Pattern[str]:
    """The entry in any language, set into `template`."""
    choices = "|".join(_expand(topic, language, name) for language in _languages(topic, name))
    return re.compile(template.replace("{}", f"(?:{choices})"), re.ASCII)


def patterns(topic: str, name: str) -> dict[str, re.Pattern[str]]:
    """The entry by language, for those with named groups, which one pattern cannot repeat."""
    return {
        language: re.compile(_expand(topic, language, name), re.ASCII)
        for language in _languages(topic, name)
    }


def table(topic: str, name: str) -> dict[str, Any]:
    """The meaning of each word in any language. A key lists synonyms between bars."""
    return {
        word: meaning
        for language in _languages(topic, name)
        for words, meaning in _load(topic)[language][name].items()
        for word in words.split("|")
    }


@cache
def _load(topic: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__name__).joinpath(f"{topic}.toml").read_text(encoding="utf-8"))


def _languages(topic: str, name: str) -> list[str]:
    languages = [language for language, entries in _load(topic).items() if name in entries]
    if not languages:
        raise KeyError(f"{topic}.toml has no entry {name!r}")
    return languages


def _expand(topic: str, language: str, name: str) -> str:
    if name == "han":
        return f"[{HAN}]"
    entry = _load(topic)[language][name]
    if isinstance(entry, dict):
        words = sorted("|".join(entry).split("|"), key=len, reverse=True)
        return "|".join(map(re.escape, words))
    return _REFERENCE.sub(
        lambda reference: f"(?:{_expand(reference[1] or topic, language, reference[2])})",
        _LINE_BREAK.sub("", entry),
    )
