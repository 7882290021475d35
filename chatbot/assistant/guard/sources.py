"""The amounts and discounts that the FAQ, descriptions and staff state, and what each is for."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache

from chatbot.assistant.guard.buffer import folded, plain
from chatbot.assistant.guard.figures import Figure, FigureKind, find_figures, find_numbers
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.patterns import cue, subject_clauses
from chatbot.assistant.guard.prefilter import first_possible_figure
from chatbot.assistant.guard.roles import Role, role_of
from chatbot.assistant.guard.statements import Statement
from chatbot.assistant.guard.subjects import Subjects
from chatbot.knowledge.listings import Listing
from contextmode.core.text.sentences import sentences
from contextmode.core.text.words import is_number, search_terms

# An amount is said of the right thing if its words fit this well, against the best-fitting one's.
FITTING = 0.55


@dataclass(frozen=True)
class StatedFigure:
    figure: Figure
    role: Role
    clause: str
    # What its own clause is about; and its sentence, with the entry's question.
    near: frozenset[str]
    around: frozenset[str]
    currency: str = ""


class Sources:
    def __init__(self, truth: GroundTruth, subjects: Subjects) -> None:
        self._truth, self._subjects = truth, subjects
        self._by_sentence: dict[str, list[StatedFigure]] = {}

    def stated(
        self, statement: Statement, kind: FigureKind = FigureKind.MONEY
    ) -> list[StatedFigure]:
        """What the FAQ states, and the descriptions of the products that the statement is about."""
        if statement.sentence not in self._by_sentence:
            self._by_sentence[statement.sentence] = [
                replace(each, currency=self._truth.currency)
                for policy in self._truth.policies(statement.sentence)
                for each in figures_in(policy.answer, policy.title)
            ]
        described = (
            replace(each, currency=product.currency)
            for product in dict.fromkeys([*statement.products, *statement.in_sentence])
            for each in figures_in(text_of(product), "")
        )
        return [
            each
            for each in (*self._by_sentence[statement.sentence], *described)
            if each.figure.kind is kind
            and statement.figure.may_be_in(each.figure.currency(each.currency))
        ]

    def by_staff(
        self, products: Sequence[Listing], kind: FigureKind = FigureKind.MONEY
    ) -> set[Decimal]:
        """What staff offered in this chat, for one of `products` or for nothing in particular."""
        return {
            value
            for figure, named in self._offers
            if figure.kind is kind and (not named or not products or set(named) & set(products))
            for value in figure.values
        }

    def other_numbers(self, statement: Statement) -> set[Decimal]:
        """Those that are no amounts: sizes, days and model numbers."""
        texts = [policy.answer for policy in self._truth.policies(statement.sentence)]
        texts += [f"{each.title} {text_of(each)} {each.options}" for each in statement.products]
        return {number for text in (*texts, *self._truth.staff_texts) for number in _numbers(text)}

    @cached_property
    def _offers(self) -> list[tuple[Figure, list[Listing]]]:
        found = []
        for text in map(plain, self._truth.staff_texts):
            named = [p for m in self._subjects.mentions(text) if not m.weak for p in m.products]
            found += [(figure, named) for figure in find_figures(folded(text), doubtful=True)]
        return found


def fitting(stated: Sequence[StatedFigure], clause: str, around: str) -> dict[StatedFigure, float]:
    """Scores the stated figures that share the clause's topic. If none does, all are returned."""
    near, wider = terms(clause), terms(around)
    counts = Counter(term for each in stated for term in each.around)

    def weight(shared: frozenset[str]) -> float:
        rarities = (
            math.log(1 + len(stated) / counts[term]) / (1 + (len(term) == 1)) for term in shared
        )
        return sum(rarities)

    scores = {
        each: weight(near & each.near) + weight(near & each.around) + weight(wider & each.around)
        for each in stated
    }
    floor = FITTING * max(scores.values(), default=0)
    return {each: score for each, score in scores.items() if score >= floor}


def terms(text: str) -> frozenset[str]:
    """The words that say what an amount is for."""
    return frozenset(t for t in search_terms(cue("common").sub(" ", text)) if not is_number(t))


def text_of(product: Listing) -> str:
    return "\n".join(passage.text for passage in product.passages)


@lru_cache(maxsize=2048)
def figures_in(text: str, title: str) -> tuple[StatedFigure, ...]:
    """The figures in a text. Cached, since the same texts are read on every turn."""
    return tuple(_each_figure(folded(plain(text)), folded(plain(title))))


def _each_figure(text: str, title: str) -> Iterator[StatedFigure]:
    for sentence in sentences(text):
        for figure in find_figures(sentence) if first_possible_figure(sentence) is not None else ():
            before, after = subject_clauses(sentence[: figure.start])[-1], sentence[figure.end :]
            clause = f"{before} {subject_clauses(after)[0]}"
            # In "Delivery, except to islands, is $5", the subject stands clauses earlier.
            near = terms(clause if terms(before) else f"{subject_clauses(sentence)[0]} {clause}")
            around = near | terms(f"{title} {sentence}")
            yield StatedFigure(figure, role_of(before, after), clause, near, around)


@lru_cache(maxsize=2048)
def _numbers(text: str) -> frozenset[Decimal]:
    lower = folded(plain(text))
    amounts = find_figures(lower)
    return frozenset(each.values[0] for each in find_numbers(lower) if not each.overlaps(amounts))
