"""Scores FAQ entries for a question, from about 0 to 1."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from chatbot.knowledge.search.features import Features, features
from chatbot.knowledge.search.refresh import politely

NEIGHBOURS = 90
RIDGE = 0.5
# The nearest phrasing's share of a score; the classifier has the rest.
NEAREST = 0.3
# How much of the way to 1 an entry goes when its answer holds the whole subject.
ANSWER = 0.4
# The weight of a word that no entry has, against the rarest that one has.
UNSEEN = 0.85
# The best entry must hold this much of the subject, unless the question is nearly its own.
SAME_SUBJECT = 0.25
SAME_QUESTION = 0.8
MAX_ANSWER = 2000
MAX_RESULTS = 20


@dataclass(frozen=True)
class Entry:
    id: int
    phrasings: Sequence[str]
    answer: str


class FaqIndex:
    """TF-IDF finds the nearest phrasings, and a ridge classifier fitted to those picks the entry.

    Fitting for each question leaves nothing to train after an edit, and keeps memory linear in
    the number of entries.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._ids = [entry.id for entry in entries]
        self._owners = np.array([n for n, entry in enumerate(entries) for _ in entry.phrasings])
        questions = [features(text) for entry in politely(entries) for text in entry.phrasings]
        answers = [features(entry.answer[:MAX_ANSWER], grams=False) for entry in politely(entries)]
        known = dict.fromkeys(name for row in politely(questions + answers) for name in row)
        self._columns = {name: column for column, name in enumerate(known)}
        # Ten more than there are, or in a shop of two entries no word would be rare.
        total = len(questions) + 10
        asked = Counter(name for row in politely(questions) for name in row)
        self._rarity = {name: 1 + math.log(total / (asked[name] + 1)) for name in known}
        self._unseen = UNSEEN * (1 + math.log(total))
        self._questions = self._vectors(politely(questions))
        self._answers = self._vectors(politely(answers)).sign()

    def rank(self, text: str) -> list[tuple[int, float]]:
        """Entries' ids with their scores, best first."""
        query = self._vector(features(text))
        if not query.any() or not len(self._owners):
            return []
        likeness = self._questions @ query
        near = np.argsort(-likeness, kind="stable")[:NEIGHBOURS]
        rows, owners = self._questions[near], self._owners[near]
        kernel = (rows @ rows.T).toarray() + RIDGE * np.eye(len(near))
        votes = np.bincount(owners, np.linalg.solve(kernel, likeness[near]), len(self._ids))
        nearest = self._highest(owners, likeness[near])
        scores = (1 - NEAREST) * votes + NEAREST * nearest

        in_answer = (
            self._answers @ self._vector(features(text, subject_only=True, grams=False)) ** 2
        )
        scores += ANSWER * (1 - scores) * in_answer
        order = np.argsort(-scores, kind="stable")[:MAX_RESULTS]

        # "How much is the kettle?" has the form of "How much is shipping?" and another subject.
        subject = self._vector(features(text, subject_only=True)) ** 2
        shared = np.maximum(in_answer, self._highest(owners, rows.sign() @ subject))
        if shared[order[0]] < SAME_SUBJECT and nearest[order[0]] < SAME_QUESTION:
            scores /= 2
        return [(self._ids[n], float(scores[n])) for n in order if scores[n] > 0.01]

    def _highest(self, owners: NDArray, values: NDArray) -> NDArray:
        """For each entry, the highest of its phrasings' values."""
        highest = np.zeros(len(self._ids))
        np.maximum.at(highest, owners, values)
        return highest

    def _vector(self, row: Features) -> NDArray:
        vector: NDArray = self._vectors([row]).toarray()[0]
        return vector

    def _vectors(self, rows: Iterable[Features]) -> sparse.csr_array:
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
