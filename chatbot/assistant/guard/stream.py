"""Lets a reply through as it is written, holding back only what has yet to be checked."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Literal

from chatbot.assistant import baskets, products
from chatbot.assistant.guard.actions import claims_action
from chatbot.assistant.guard.basket import is_true_of_basket
from chatbot.assistant.guard.buffer import MAX_SENTENCE, SentenceBuffer
from chatbot.assistant.guard.figures import FigureKind
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.holding import Holding
from chatbot.assistant.guard.judge import Judge
from chatbot.assistant.guard.orders import without_true_status
from chatbot.assistant.guard.patterns import holds
from chatbot.assistant.guard.prefilter import first_possible_figure
from chatbot.assistant.guard.roles import Role
from chatbot.assistant.guard.statements import Statement

Fault = Literal["price", "discount", "claim"]

MAX_FACTS = 4


class Stopped(Exception):  # noqa: N818
    """The reply said something untrue. `text` is the sentence, for staff and not for logs."""

    def __init__(self, kind: Fault, text: str, facts: Sequence[str] = (), figure: str = "") -> None:
        super().__init__(kind)
        # `facts` are the true terms of the products that the sentence spoke of.
        self.kind, self.text, self.facts, self.figure = kind, text, facts, figure


class Guard:
    """Checks one reply. Verdicts rest on whole sentences, so chunking cannot change them."""

    def __init__(self, truth: GroundTruth) -> None:
        self._truth = truth
        self._buffer, self._holding = SentenceBuffer(), Holding()
        self._waiting, self._ended = "", False
        # Sentences with no figure, which matter only to one that may follow.
        self._unread: list[str] = []

    def add(self, piece: str, *, last: bool = False) -> None:
        self._waiting, self._ended = self._waiting + piece, last
        self._take_in()

    @property
    def needs_shop(self) -> bool:
        """Whether `release` may have a figure or a basket to judge, and so use the database."""
        whole = self._ended or self._buffer.sentence_end()
        if whole and self._truth.has_basket and holds("action_verb", self._buffer.folded):
            return True
        return bool(whole) and (
            bool(self._waiting) or first_possible_figure(self._buffer.folded) is not None
        )

    def release(self) -> str:
        """The text that is now safe to show. Raises `Stopped`."""
        safe = ""
        while end := self._buffer.sentence_end():
            safe += self._check(end)
            self._take_in()
        if self._ended:
            return safe + self._check(len(self._buffer.plain))
        return safe + self._buffer.show(self._holding.first_doubt(self._buffer.folded))

    def _take_in(self) -> None:
        """A long piece goes in by parts, which keeps the work on it linear."""
        while self._waiting and len(self._buffer.plain) <= MAX_SENTENCE:
            self._buffer.add(self._waiting[:MAX_SENTENCE])
            self._waiting = self._waiting[MAX_SENTENCE:]

    def _check(self, end: int) -> str:
        buffer = self._buffer
        sentence = without_true_status(buffer.folded[:end], self._truth.orders)
        if claims_action(sentence, partial(is_true_of_basket, truth=self._truth)):
            raise Stopped("claim", buffer.as_written(end).strip(), self._basket_facts(end))
        self._unread.append(buffer.plain[:end])
        if first_possible_figure(buffer.folded[:end]) is not None:
            unread, self._unread = self._unread, []
            if false := self._judge.first_false(unread):
                spoken_of = [*dict.fromkeys(false.products)][:MAX_FACTS]
                facts = [products.full_line(each, self._truth.language, "") for each in spoken_of]
                facts += self._basket_facts(end)
                written = buffer.as_written(end).strip()
                raise Stopped(_fault(false), written, facts, false.figure.words)
        safe = buffer.show(end)
        buffer.drop(end)
        self._holding = Holding()
        return safe

    def _basket_facts(self, end: int) -> list[str]:
        if not holds("basket", self._buffer.folded[:end]):
            return []
        language = self._truth.language
        words = baskets.basket_wording(language)["prompt"]
        held = baskets.prompt_lines(self._truth.basket, language)
        return [words["correction"], *(held or [words["empty"]])]

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._truth)


def _fault(statement: Statement) -> Fault:
    cheaper = holds("cheaper", statement.lead) and not statement.asides
    is_saving = statement.role is Role.SAVING or (statement.role is Role.DIFFERENCE and cheaper)
    is_saving |= statement.role is Role.THRESHOLD and holds("reduced", statement.trail)
    is_cost = statement.figure.kind in {FigureKind.MONEY, FigureKind.PERCENT_FEE}
    return "price" if is_cost and not is_saving else "discount"
