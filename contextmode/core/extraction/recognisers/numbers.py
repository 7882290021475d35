"""Numbers in digits, in English words and in Chinese numerals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import cn2an

from contextmode.core.extraction import vocabulary
from contextmode.core.extraction.message import Message

UNIT = vocabulary.pattern("numbers", "unit")

# Chinese first: its "1.2万" begins with what English reads as "1.2".
_NUMBER = re.compile(
    "|".join(vocabulary.patterns("numbers", "number")[lang].pattern for lang in ("zh", "en")),
    re.ASCII,
)
_SMALL = vocabulary.table("numbers", "small")
_MULTIPLIERS = vocabulary.table("numbers", "multipliers")
_DECIMAL_COMMA = re.compile(r"[\d.]+,\d\d")
_TOKEN = re.compile(r"[\d.]+|[a-z]+")


@dataclass(frozen=True)
class Number:
    words: str
    start: int
    end: int


def numbers_in(message: Message) -> Iterator[Number]:
    for match in _NUMBER.finditer(message.lower):
        yield Number(match[0], *match.span())


@lru_cache(maxsize=1024)
def value_of(words: str) -> Decimal | None:
    """None for numerals that make no number, such as 三四 ("three or four")."""
    if words[-1] == "w":
        words = words[:-1] + "万"
    if not words.isascii():
        return _chinese(words)
    if _DECIMAL_COMMA.fullmatch(words):
        words = words.replace(".", "").replace(",", ".")
    return _english(words.replace(",", ""))


def plain(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _english(words: str) -> Decimal:
    total = group = Decimal(0)
    for token in _TOKEN.findall(words):
        if token in _MULTIPLIERS:
            multiplier = Decimal(_MULTIPLIERS[token])
            group = (group or 1) * multiplier
            if multiplier >= 1000:
                total, group = total + group, Decimal(0)
        elif token in _SMALL:
            if 0 < group < 100 and _SMALL[token] >= 10:  # "two fifty" is 250.
                group *= 100
            group += _SMALL[token]
        elif token[0].isdigit():
            group = Decimal(token)
    return total + group


def _chinese(words: str) -> Decimal | None:
    if re.search("[一二两三四五六七八九]{2}", words.partition("点")[0]):
        return None
    try:
        if not re.fullmatch(r"[\d.]+[百千万亿]", words):
            words = re.sub(r"\d+(?:\.\d+)?", lambda digits: cn2an.an2cn(digits[0]), words)
        return round(Decimal(str(cn2an.cn2an(words, "smart"))), 4)
    except (ValueError, KeyError):
        return None
