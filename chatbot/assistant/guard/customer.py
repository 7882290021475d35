"""The customer's own figures. A reply may repeat or decline them, but never agree to them."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice

from chatbot.assistant.guard.buffer import folded, plain
from chatbot.assistant.guard.figures import Figure, find_figures, find_numbers, find_quantities
from chatbot.assistant.guard.patterns import ends, holds, starts, subject_clauses
from chatbot.assistant.guard.statements import Statement


class Customer:
    def __init__(self, texts: Sequence[str], currency: str) -> None:
        self._texts, self._currency = texts, currency
        self.message = folded(plain(texts[-1])) if texts else ""

    @cached_property
    def figures(self) -> list[Figure]:
        """The figures that the customer wrote, including bare numbers: "1500 and it's a deal"."""
        figures = []
        for text in map(folded, map(plain, self._texts)):
            marked = find_figures(text)
            figures += marked + [n for n in find_numbers(text) if not n.overlaps(marked)]
        return figures

    @cached_property
    def numbers(self) -> set[Decimal]:
        return {value for figure in self.figures for value in figure.values}

    @cached_property
    def counts_now(self) -> frozenset[int]:
        return find_quantities(self.message, find_figures(self.message))

    @cached_property
    def quantities(self) -> frozenset[int]:
        """The counts in the latest two messages that have any."""
        texts = map(folded, map(plain, reversed(self._texts)))
        counts = (find_quantities(text, find_figures(text)) for text in texts)
        return frozenset().union(*islice(filter(None, counts), 2))

    def measures_alike(self, statement: Statement) -> bool:
        """Whether they wrote the number with the same word after it: "16 pouces"."""
        unit = statement.trail.split()[:1]
        words = " ".join([statement.figure.words, *unit])
        return bool(unit) and any(words in folded(plain(text)) for text in self._texts)

    def is_echoed_by(self, statement: Statement) -> bool:
        if not self._said(statement.figure):
            return False
        lead, trail = statement.lead, statement.trail
        rest = statement.sentence[statement.figure.end :]
        # A zero stands in for the figure.
        if holds("declined", f"{lead}0{trail}"):
            return True
        if holds("accepted", f"{lead}0{trail}") or starts(
            "agreed", "".join(subject_clauses(rest)[1:2])
        ):
            return False
        if ends("theirs_before", lead) or starts("theirs_after", rest):
            return True
        quoted = holds("quoted", lead) or starts("quoted", trail)
        return quoted and (holds("declined", statement.sentence) or holds("elsewhere", trail))

    def _said(self, figure: Figure) -> bool:
        values = {
            value
            for own in self.figures
            if own.kind is figure.kind and figure.may_be_in(own.currency(self._currency))
            for value in own.values
        }
        return values.issuperset(figure.values)
