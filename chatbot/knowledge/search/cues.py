"""Finds the cue words of `languages/` in a text. What is left over is what the text is about."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from chatbot.knowledge.search.tokens import Token, is_han, singular, tokenise, words


@dataclass(frozen=True)
class Phrase:
    """A cue with its roles, such as `price` or `feature.weight`, or a token that is no cue."""

    tokens: tuple[Token, ...]
    roles: frozenset[str] = frozenset()

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    def under(self, table: str) -> list[str]:
        return [role.partition(".")[2] for role in self.roles if role.startswith(f"{table}.")]


def read(text: str) -> list[Phrase]:
    return phrases(tokenise(text))


def phrases(tokens: Sequence[Token]) -> list[Phrase]:
    """Every token in one phrase, the longest cue first."""
    roles, reach = _cues()
    keys = tuple(singular(token.text) for token in tokens)
    found, start = [], 0
    while start < len(tokens):
        furthest = min(len(tokens), start + reach.get(keys[start], 1))
        ends = (end for end in range(furthest, start, -1) if keys[start:end] in roles)
        end = next(ends, start + 1)
        found.append(Phrase(tuple(tokens[start:end]), roles.get(keys[start:end], frozenset())))
        start = end
    return found


def roles_of(word: str) -> frozenset[str]:
    return _cues()[0].get((singular(word),), frozenset())


@cache
def listed(name: str) -> tuple[str, ...]:
    """A list of `[lists]`, in all languages. These words count only beside a product's name."""
    return tuple(
        word for language in _languages() for word in _split(language["lists"].get(name, ""))
    )


@cache
def _cues() -> tuple[dict[tuple[str, ...], frozenset[str]], dict[str, int]]:
    """The roles of each cue, and the length of the longest cue that starts with each word."""
    roles: dict[tuple[str, ...], frozenset[str]] = {}
    reach: dict[str, int] = {}
    for language in _languages():
        for table in language.keys() - {"lists"}:
            for name, cues in language[table].items():
                role = name if table == "cues" else f"{table}.{name}"
                for cue in _split(cues):
                    key = tuple(singular(word) for word in words(cue))
                    roles[key] = roles.get(key, frozenset()) | {role}
                    reach[key[0]] = max(len(key), reach.get(key[0], 0))
    return roles, reach


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    folder = files("chatbot.knowledge.search") / "languages"
    return [tomllib.loads(file.read_text(encoding="utf-8")) for file in folder.iterdir()]


def _split(cues: str) -> list[str]:
    """Commas and line ends part cues; in Chinese, spaces do too."""
    parts = [part.strip() for part in cues.replace("\n", ",").split(",")]
    return [cue for part in parts if part for cue in (part.split() if is_han(part) else [part])]
