"""Ranks FAQ entries for a question, and says whether the best one is the answer."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from chatbot.knowledge.search import cues
from chatbot.knowledge.search.refresh import politely
from chatbot.knowledge.search.tokens import is_han, is_number, singular

NEIGHBOURS = 200
RIDGE = 0.5
FILLER = 0.4
TOPIC = 1.5
WORD = 1.0
PAIR = 0.5
GRAMS = 1.5
SINGLE = 0.6
UNSEEN = 1.0
NEAREST = 0.3
ANSWER = 0.5
CONFIDENT = 0.33
PLAUSIBLE = 0.2

_EMPTY_ROLES = {"filler", "small_talk", "this", "seek", "want", "describe"}


@dataclass(frozen=True)
class Entry:
    id: int
    phrasings: Sequence[str]
    answer: str


class FaqIndex:
    """TF-IDF finds the nearest phrasings, and a ridge classifier fitted to those picks the entry.

    Fitting at query time costs a millisecond, leaves nothing to train after an edit, and keeps
    memory linear in the number of entries.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._ids = [entry.id for entry in entries]
        self._owners = np.array([n for n, entry in enumerate(entries) for _ in entry.phrasings])
        questions = [_features(text) for entry in politely(entries) for text in entry.phrasings]
        answers = [_features(entry.answer[:2000]) for entry in politely(entries)]
        counts = Counter(feature for row in politely(questions + answers) for feature in row)
        self._columns = {feature: column for column, feature in enumerate(counts)}
        total = len(questions) + 10
        asked = Counter(feature for row in politely(questions) for feature in row)
        self._rarity = {name: 1 + math.log(total / (asked[name] + 1)) for name in counts}
        self._unseen = UNSEEN * (1 + math.log(total))
        self._questions = self._vectors(politely(questions))
        self._answers = self._vectors(politely(answers)).sign()

    def rank(self, text: str) -> list[tuple[int, float]]:
        """Entries' ids with their scores, from about 0 to 1, best first."""
        query = self._vectors([_features(text)]).toarray()[0]
        if not query.any() or not len(self._owners):
            return []
        likeness = self._questions @ query
        near = np.argsort(-likeness)[:NEIGHBOURS]
        rows = self._questions[near]
        kernel = (rows @ rows.T).toarray() + RIDGE * np.eye(len(near))
        shares = np.linalg.solve(kernel, likeness[near])
        votes = np.bincount(self._owners[near], shares, len(self._ids))
        nearest = np.zeros(len(self._ids))
        np.maximum.at(nearest, self._owners, likeness)
        scores = (1 - NEAREST) * votes + NEAREST * nearest
        scores += ANSWER * (1 - scores) * (self._answers @ query**2)
        best = np.argsort(-scores, kind="stable")[:20]
        return [(self._ids[n], float(scores[n])) for n in best if scores[n] > 0.02]

    def _vectors(self, rows: Iterable[dict[str, float]]) -> sparse.csr_array:
        """Unit vectors, in whose length unknown words count: they are the reason to abstain."""
        values, columns, ends = [], [], [0]
        for row in rows:
            weights = {name: row[name] * self._rarity.get(name, self._unseen) for name in row}
            length = math.hypot(*weights.values())
            known = [name for name in weights if name in self._columns]
            values += [weights[name] / length for name in known]
            columns += [self._columns[name] for name in known]
            ends.append(len(values))
        shape = (len(ends) - 1, len(self._columns))
        return sparse.csr_array((values, columns, ends), shape=shape, dtype=np.float32)


def _features(text: str) -> dict[str, float]:
    """Words, their pairs, their letter n-grams and their topics, with a weight for each."""
    features: dict[str, float] = {}

    def add(name: str, weight: float) -> None:
        features[name] = max(weight, features.get(name, 0))

    previous, previous_weight = "", 0.0
    for phrase in cues.read(text):
        topics = phrase.under("topic")
        weight = FILLER if phrase.roles and phrase.roles <= _EMPTY_ROLES else 1.0
        for topic in topics:
            add(f"topic:{topic}", TOPIC)
        for token in phrase.tokens:
            word = f"digits:{len(token.text)}" if is_number(token.text) else singular(token.text)
            add(word, weight * (SINGLE if is_han(word) else WORD))
            if previous:
                add(
                    f"{previous} {word}",
                    min(weight, previous_weight) * (1 if is_han(word) else PAIR),
                )
            if weight == 1 and word.isalpha() and not is_han(word):
                grams = _grams(word)
                for gram in grams:
                    add(f"gram:{gram}", GRAMS / math.sqrt(len(grams)))
            previous, previous_weight = word, weight
    return features


def _grams(word: str) -> list[str]:
    padded = f" {word[:30]} "
    return [padded[n : n + size] for size in (2, 3, 4) for n in range(len(padded) - size + 1)]
