"""Detects a question that is worded like an FAQ entry's, but asks about something else."""

from collections.abc import Sequence
from typing import NamedTuple

from chatbot.knowledge.search.features import KEYWORDS
from contextmode.core.text.words import is_han, is_number, stem


class Term(NamedTuple):
    """A word of a text's subject, between its neighbours."""

    # The topics that it belongs to, or else its stem.
    meanings: frozenset[str]
    chinese: bool
    before: str
    after: str


def is_swapped(
    question: Sequence[str], phrasings: Sequence[Sequence[str]], answer: Sequence[str]
) -> bool:
    """Whether the question replaces each phrasing's subject with one that the entry lacks."""
    asked, phrased = _terms(question), [_terms(each) for each in phrasings]
    unphrased = _lacking(asked, [term for terms in phrased for term in terms])
    if len(unphrased) == len(asked):
        # It is in other words altogether, so there is no form to compare.
        return False
    new = _lacking(unphrased, _terms(answer))
    return all(_replaces(new, _lacking(terms, asked), terms) for terms in phrased)


def _replaces(new: list[Term], dropped: list[Term], phrasing: list[Term]) -> bool:
    # What a yes-or-no question asks comes last, however the rest is worded.
    return any(
        old is phrasing[-1] or old.before == term.before or old.after == term.after
        for old in dropped
        for term in new
        if old.chinese == term.chinese
    )


def _lacking(terms: list[Term], others: list[Term]) -> list[Term]:
    known = {meaning for other in others for meaning in other.meanings}
    return [term for term in terms if not term.meanings & known]


def _terms(said: Sequence[str]) -> list[Term]:
    stems, terms = ["", *map(stem, said), ""], []
    for at, (word, groups) in enumerate(zip(said, KEYWORDS.of_each(said), strict=True), 1):
        topics = frozenset(name for name in groups if name.startswith("topic:"))
        if topics or not (groups or is_number(word)):
            terms.append(
                Term(topics or frozenset([stems[at]]), is_han(word), stems[at - 1], stems[at + 1])
            )
    return terms
