"""Corrects English typos to the shop's own words."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA


class Spelling:
    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(set(vocabulary)):
            if word.isalpha() and len(word) > 3:
                self._by_initial[word[0]].append(word)

    def correct(self, word: str) -> str:
        """The known word that is a slip or two away, or else the word itself."""
        if len(word) < 5:
            return word
        choices = self._by_initial.get(word[0], [])
        if len(word) < 7:
            # In a short word, another last letter makes another word: chair and chain.
            choices = [known for known in choices if known[-1] == word[-1]]
        slips = 1 if len(word) < 9 else 2
        best = process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=slips)
        return best[0] if best else word
