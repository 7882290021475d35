"""Lists and tables of words as an operator types them. Quotes keep a comma or colon in a word."""

import re
from collections.abc import Iterable, Mapping, Sequence

_COMMAS = ",，、;；"
_COLONS = ":："
_QUOTED = r'"((?:[^"]|"")+)"'
_WORD = re.compile(rf"\s*+{_QUOTED}\s*(?=[{_COMMAS}]|$)|([^{_COMMAS}]+)")
_VALUE = re.compile(rf'\s*+(?:{_QUOTED}\s*|(?!")([^{_COLONS}]+))[{_COLONS}]')


def read_lines(text: str) -> list[str]:
    return _distinct(re.split(r"[\r\n]+", text))


def read_words(text: str) -> list[str]:
    """One to a line, or with commas."""
    return _distinct(word for line in read_lines(text) for word in _words(line))


def read_table(text: str) -> dict[str, list[str]]:
    """Lines of "value: word, word". Where a line names no value, each word is its own."""
    table: dict[str, list[str]] = {}
    for line in read_lines(text):
        if value := _VALUE.match(line):
            table.setdefault(_unquote(value), []).extend(_words(line[value.end() :]))
        else:
            for word in _words(line):
                table.setdefault(word, []).append(word)
    return {value: _distinct(words) for value, words in table.items()}


def write_words(words: Iterable[str]) -> str:
    return ", ".join(_quote(word, _COMMAS) for word in words)


def write_table(table: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(
        f"{_quote(value, _COLONS)}: {write_words(words)}" for value, words in table.items()
    )


def _words(line: str) -> list[str]:
    return _distinct(map(_unquote, _WORD.finditer(line)))


def _distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, words))))


def _unquote(match: re.Match[str]) -> str:
    return (match[1].replace('""', '"') if match[1] else match[2]).strip()


def _quote(word: str, separators: str) -> str:
    if word.startswith('"') or any(separator in word for separator in separators):
        return '"' + word.replace('"', '""') + '"'
    return word
