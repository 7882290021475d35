"""How well a product answers to a customer's words. BM25 can rank, but cannot say "this is it"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from chatbot.knowledge.search import cues
from chatbot.knowledge.search.query import Run, Word
from chatbot.knowledge.search.tokens import glued, is_han, is_number, words


@dataclass(frozen=True)
class Terms:
    name: frozenset[str]
    kind: frozenset[str]
    text: frozenset[str]


class Fit(IntEnum):
    NONE = 0
    # The words are only in what is written about the product.
    DESCRIBED = 1
    # "Sony headphones", for other headphones.
    ALIKE = 2
    # Its name, then more: "joust comfortable", but also "phone holder".
    LEADING = 3
    # A whole noun phrase is true of the product.
    WHOLE = 4


@dataclass(frozen=True)
class Match:
    id: int
    score: float
    fit: Fit
    # Whether the words say only what kind of product it is.
    by_kind: bool = False
    # Whether it is an accessory to what the words name: a phone case, for "phone".
    accessory: bool = False
    # The words that nothing about the product accounts for.
    unexplained: tuple[Word, ...] = ()


def judge(product_id: int, runs: Sequence[Run], terms: Terms) -> Match:
    score, fit, by_kind = 0.0, Fit.NONE, True
    unexplained: list[Word] = []
    for run in runs:
        named, kind = _found(run, terms.name), _found(run, terms.kind, lone_characters=False)
        described = _found(run, terms.text, lone_characters=False)
        called = named | kind
        # One character out of a longer Chinese word is half a sign: the 枕 of 记忆棉枕.
        hinted = {word for word in run if is_han(word.term) and word.term in terms.name} - called
        score += len(called) + 0.5 * len(hinted | described - called)
        by_kind = by_kind and not named - kind
        # A lone Chinese character is more often a particle than a thing.
        if len(run) > 1 or not is_han(run[0].term):
            explained = called | hinted | described
            unexplained += [word for word in run if not word.optional and word not in explained]
        fit = max(fit, _fit(run, called, hinted, described))
    accessory = any(
        run[-1].term + parts[0] in terms.name and terms.name.issuperset(parts)
        for parts in _accessories()
        for run in runs
    )
    return Match(product_id, score, fit, by_kind, accessory, tuple(unexplained))


def best_first(matches: Iterable[Match]) -> list[Match]:
    """Accessories count only where nothing else fits as well."""
    ranked = sorted(matches, key=lambda match: (-match.score, match.accessory, match.id))
    if not ranked or ranked[0].accessory:
        return ranked
    return [replace(m, fit=min(m.fit, Fit.DESCRIBED)) if m.accessory else m for m in ranked]


@cache
def _accessories() -> list[list[str]]:
    return [words(accessory) for accessory in cues.listed("accessory")]


def _fit(run: Run, called: set[Word], hinted: set[Word], described: set[Word]) -> Fit:
    needed = [word for word in run if not word.optional]
    if not needed:
        needed = [
            word for word in run if not is_number(word.term) and len(run) + len(word.term) > 2
        ]
    if called.isdisjoint(needed):
        return Fit.DESCRIBED if described.intersection(needed) else Fit.NONE
    if all(word in called | hinted | described for word in needed):
        return Fit.WHOLE if needed[-1] in called | hinted else Fit.LEADING
    if needed[-1] in called | hinted:
        return Fit.ALIKE
    return Fit.LEADING if needed[0] in called else Fit.DESCRIBED


def _found(run: Run, terms: frozenset[str], *, lone_characters: bool = True) -> set[Word]:
    found: set[Word] = set()
    alone = lone_characters and sum(not word.optional for word in run) == 1
    for position, word in enumerate(run):
        if position and run[position - 1].term + word.term in terms:
            found |= {run[position - 1], word}
        elif word.term in terms and not _is_part_of_a_code(run, position):
            is_a_word = len(word.term) > 1 or (is_han(word.term) and alone and not word.optional)
            found |= {word} if is_a_word else set()
    return found


def _is_part_of_a_code(run: Run, position: int) -> bool:
    """The 200 of X200 says nothing by itself."""
    token = run[position].token
    return any(glued(word.token, token) or glued(token, word.token) for word in run)
