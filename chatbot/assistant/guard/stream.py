"""Lets a reply through as it is written, holding back only what has yet to be checked."""

from collections.abc import Sequence
from typing import Literal

from chatbot.assistant.guard.claims import claim_start, claims_a_deed
from chatbot.assistant.guard.cues import holds
from chatbot.assistant.guard.customer import Customer
from chatbot.assistant.guard.figures import Kind, find_quantities
from chatbot.assistant.guard.names import Names
from chatbot.assistant.guard.prices import Prices
from chatbot.assistant.guard.roles import Role, role_of
from chatbot.assistant.guard.statements import Reader, Statement, Subject
from chatbot.assistant.guard.text import SENTENCE_END, Unjudged
from chatbot.assistant.guard.unfinished import unfinished_figure
from chatbot.knowledge.listings import Knowledge, Purpose

Fault = Literal["price", "discount", "claim"]


class Stopped(Exception):  # noqa: N818
    """The reply said something untrue. `text` is the sentence, for staff and not for logs."""

    def __init__(self, kind: Fault, text: str) -> None:
        super().__init__(kind)
        self.kind, self.text = kind, text


class Guard:
    """Checks one reply. Verdicts rest on whole sentences, so chunking cannot change them."""

    def __init__(self, knowledge: Knowledge, customer_texts: Sequence[str], currency: str) -> None:
        names, customer = Names(knowledge.products), Customer(customer_texts, currency)
        self._reader = Reader(names, knowledge.products, _topic(knowledge, names, customer))
        self._prices = Prices(knowledge, names, customer, currency)
        self._text = Unjudged()
        self._holding = False

    def feed(self, piece: str) -> str:
        """The text that is now safe to show."""
        self._text.add(piece)
        safe = ""
        while end := SENTENCE_END.search(self._text.plain):
            safe += self._judge(end.end())
        return safe if self._holding else safe + self._text.show(self._first_doubt())

    def finish(self) -> str:
        """The rest of the reply."""
        return self._judge(len(self._text.plain))

    def _first_doubt(self) -> int:
        sentence = self._text.plain
        unfinished = unfinished_figure(sentence)
        figures = self._reader.figures(sentence[:unfinished])
        # From a figure on, the rest of the sentence waits: it may yet name the product.
        self._holding = bool(figures)
        return min(unfinished, claim_start(sentence), *(figure.start for figure in figures))

    def _judge(self, end: int) -> str:
        sentence = self._text.plain[:end]
        written = self._text.written[: self._text.origin(end)].strip()
        if claims_a_deed(sentence):
            raise Stopped("claim", written)
        statements = self._reader.read(sentence)
        figures = [statement.figure for statement in statements]
        self._prices.note(sentence, find_quantities(sentence, figures))
        for statement in statements:
            if not self._prices.is_true(statement):
                raise Stopped(_fault(statement), written)
        safe = self._text.show(end)
        self._text.drop(end)
        self._holding = False
        return safe


def _topic(knowledge: Knowledge, names: Names, customer: Customer) -> Subject:
    """What "it" means before the reply has named anything."""
    focus = [product for product in knowledge.products if product.name == knowledge.focus]
    if not focus or knowledge.purpose not in {Purpose.DETAIL, Purpose.BACKGROUND}:
        return knowledge.products
    asked = [m.products for m in names.mentions(customer.message) if not (m.weak or m.aside)]
    return (*focus, *(product for products in asked for product in products))


def _fault(statement: Statement) -> Fault:
    role = role_of(statement.lead, statement.trail)
    cheaper = holds("cheaper", statement.lead) and not statement.asides
    is_saving = role is Role.SAVING or (role is Role.DIFFERENCE and cheaper)
    return "price" if statement.figure.kind is Kind.MONEY and not is_saving else "discount"
