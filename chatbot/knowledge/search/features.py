"""What FAQ search compares texts by: words, pairs of words, letter n-grams and topics."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import tantivy

from chatbot.knowledge.search.cues import Phrase
from chatbot.knowledge.search.tokens import is_han, is_number, singular

Features = dict[str, float]

FILLER = 0.55
TOPIC = 1.5
CHARACTER = 0.6
ENGLISH_PAIR = 0.5
# For all the letter n-grams of one word together, which find it through a typo or an ending.
GRAMS = 1.5

_EMPTY_ROLES = {"filler", "small_talk", "this", "and", "seek", "sell", "want", "describe"}
# "How much" and "how long" are asked of anything.
_FORM_ROLES = {"price", "topic.duration", "form"}


def features(
    phrases: Sequence[Phrase], *, subject_only: bool = False, grams: bool = True
) -> Features:
    """Each feature with its weight. The subject is a question without its form."""
    found: Features = {}

    def add(name: str, weight: float) -> None:
        found[name] = max(weight, found.get(name, 0))

    previous, previous_weight = "", 0.0
    for phrase in phrases:
        empty = bool(phrase.roles) and phrase.roles <= _EMPTY_ROLES
        number = is_number(phrase.tokens[0].text) or "number" in phrase.roles
        if subject_only and (empty or number or phrase.roles & _FORM_ROLES):
            previous = ""
            continue
        weight = FILLER if empty else 1.0
        for topic in phrase.under("topic"):
            add(f"topic:{topic}", TOPIC)
        for token in phrase.tokens:
            word = f"digits:{len(token.text)}" if is_number(token.text) else _stem(token.text)
            chinese = is_han(word)
            add(word, weight * (CHARACTER if chinese else 1))
            if previous:
                pair = min(weight, previous_weight) * (1 if chinese else ENGLISH_PAIR)
                add(f"{previous} {word}", pair)
            if grams and word.isalpha() and not chinese and not empty:
                pieces = _grams(singular(token.text))
                for piece in pieces:
                    add(f"gram:{piece}", GRAMS / math.sqrt(len(pieces)))
            previous, previous_weight = word, weight
    # "How long" with "ship" is another question than "how much" with "ship".
    topics = sorted(name for name in found if name.startswith("topic:"))
    return found | {f"{a} {b}": TOPIC for a, b in combinations(topics, 2)}


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if not word.isascii():
        return word
    analyser = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    return "".join(analyser.filter(tantivy.Filter.stemmer("english")).build().analyze(word))


def _grams(word: str) -> list[str]:
    padded = f" {word[:30]} "
    return [padded[n : n + size] for size in (2, 3, 4) for n in range(len(padded) - size + 1)]
