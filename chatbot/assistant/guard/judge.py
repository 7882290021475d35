"""Decides whether an amount or a discount is true of what it is said of."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from chatbot.assistant.guard.arithmetic import Arithmetic
from chatbot.assistant.guard.basket import as_basket_amount, misstates_subtotal
from chatbot.assistant.guard.buffer import plain
from chatbot.assistant.guard.customer import Customer
from chatbot.assistant.guard.equations import adds_up
from chatbot.assistant.guard.figures import FigureKind
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.offers import is_range, offers, prices
from chatbot.assistant.guard.orders import is_order_total
from chatbot.assistant.guard.patterns import ends, holds, starts, subject_clauses
from chatbot.assistant.guard.roles import Role
from chatbot.assistant.guard.sources import Sources, StatedFigure, fitting, terms
from chatbot.assistant.guard.statements import Statement, StatementReader
from chatbot.assistant.guard.subjects import Subjects
from chatbot.assistant.guard.totals import ZERO, StatedAmount, Use, among
from contextmode.core.text.sentences import sentences

# A sum draws on this many of the reply's latest amounts.
REMEMBERED = 30
# A longer number with no currency is a reference of some kind.
LONGEST_PRICE = 10**6
LONGEST_EARLIER = 2000


class Judge:
    """For one reply, a sentence at a time. It may use the database."""

    def __init__(self, truth: GroundTruth, earlier: Sequence[StatedAmount] | None = None) -> None:
        self._truth, self._earlier = truth, earlier
        self._subjects = Subjects(truth)
        self._customer = Customer(truth.customer_texts, truth.currency)
        self._sources = Sources(truth, self._subjects)
        self._reader = StatementReader(truth, self._subjects)
        self._arithmetic = Arithmetic(
            truth, self._subjects, self._sources, self._customer, self._earlier_items
        )
        self._items: list[StatedAmount] = []

    def first_false(self, unread: Sequence[str]) -> Statement | None:
        """The first false statement in the last sentence. The earlier ones have no figures."""
        for sentence in unread[:-1]:
            self._reader.pass_over(sentence)
        statements = self._reader.read(unread[-1])
        if wrong := [s for s in statements if misstates_subtotal(s, self._truth.basket)]:
            return wrong[0]
        uses = [self._as_given(statement) for statement in statements]
        # A total may come before the amounts that make it up, so the sums are checked twice.
        for at in [*range(len(uses))] * 2:
            if uses[at] is None and adds_up(statements[: at + 1]):
                uses[at] = Use.SUM
            elif uses[at] is None:
                before, after = (
                    [
                        _item(s, use)
                        for s, use in zip(statements[part], uses[part], strict=True)
                        if use
                    ]
                    for part in (slice(at), slice(at + 1, None))
                )
                uses[at] = self._arithmetic.derived(statements[at], [*self._items, *before], after)
        judged = list(zip(statements, uses, strict=True))
        self._items = [*self._items, *(_item(s, use) for s, use in judged if use)][-REMEMBERED:]
        return next((statement for statement, use in judged if use is None), None)

    def _earlier_items(self) -> Sequence[StatedAmount]:
        """The amounts in the latest replies that are still true today."""
        if self._earlier is None:
            found: list[StatedAmount] = []
            for asked, reply in self._truth.exchanges:
                then = replace(self._truth, customer_texts=[asked], in_hand=self._truth.discussed)
                judge = Judge(then, found)
                for sentence in sentences(plain(reply[:LONGEST_EARLIER])):
                    judge.first_false([sentence])
                found = [*found, *judge._items]
            self._earlier = found
        return self._earlier

    def _as_given(self, statement: Statement) -> Use | None:
        """The figure's use in a sum, if the shop's data or the customer states this value."""
        figure = statement.figure
        check = self._amount if figure.kind is FigureKind.MONEY else self._rate
        uses = [check(value, statement) for value in figure.values]
        if all(uses):
            return uses[0] if len(uses) == 1 else Use.NONE
        if self._customer.is_echoed_by(statement) and not self._oversells(statement):
            return Use.NONE
        return Use.NONE if figure.doubtful and self._is_no_amount(statement) else None

    def _amount(self, value: Decimal, statement: Statement) -> Use | None:
        role = statement.role
        if role is Role.PLAIN and (use := _as_unit_price(value, statement)):
            return use
        if use := as_basket_amount(value, statement, self._truth.basket):
            return use
        # As in "that is cheaper than $62", of a total that the reply has worked out.
        if ends("aside", statement.lead) and value in {
            item.value for item in self._items if item.use is Use.SUM
        }:
            return Use.NONE
        if statement.is_a_term and (use := self._as_term(value, statement)):
            return use
        if value in self._sources.by_staff(statement.products if statement.named else ()):
            return {Role.SAVING: Use.CUT, Role.FEE: Use.FEE}.get(role, Use.PRICE)
        if is_order_total(value, statement, self._truth.orders):
            return Use.NONE
        return self._as_stated(value, statement) or (
            Use.NONE if _is_bound(value, statement) else None
        )

    def _as_term(self, value: Decimal, statement: Statement) -> Use | None:
        """The use of an amount in a calculation. Unnamed, it may be any true one in this chat."""
        if statement.role is not Role.PLAIN:
            return None
        truth = self._truth
        said = {item.value: item.use for item in (*self._earlier_items(), *self._items)}
        if statement.named:
            return Use.SUM if said.get(value) is Use.SUM else None
        if value in prices([*statement.in_reply, *truth.discussed], statement):
            return Use.PRICE
        return Use.SUM if value == truth.basket.subtotal else said.get(value)

    def _as_stated(self, value: Decimal, statement: Statement) -> Use | None:
        """Whether a policy or a description gives this amount, and for the same thing."""
        role, clause = statement.role, statement.clause
        stated = self._sources.stated(statement)
        in_that_role = any(each.role is role and value in each.figure.values for each in stated)
        if role in (Role.THRESHOLD, Role.SAVING) and in_that_role:
            return Use.CUT if role is Role.SAVING else Use.NONE
        if role in (Role.THRESHOLD, Role.FEE):
            stated = [s for s in stated if (s.role is Role.THRESHOLD) == (role is Role.THRESHOLD)]
        if role is Role.FEE:
            stated = [s for s in stated if s.role is not Role.SAVING]
        around = f"{statement.sentence} {self._customer.message}"
        words = ("", "") if statement.foreign else (clause, around)
        fits = {
            s: score
            for s, score in fitting(stated, *words).items()
            if value in s.figure.values and not self._is_for_others(s, statement)
        }
        if role is Role.SAVING:
            fits = {s: score for s, score in fits.items() if s.role is not Role.THRESHOLD}
        of_product = statement.named or holds("product_price", statement.lead)
        beside_product = of_product or statement.in_sentence
        if beside_product and role is Role.PLAIN and not holds("fee", statement.lead):
            fits = {s: score for s, score in fits.items() if s.role is not Role.THRESHOLD}
        priced = of_product and role is Role.PLAIN and not holds("fee", clause)
        if priced or (role is Role.DIFFERENCE and holds("than", clause)):
            # A product's price comes from the catalogue alone.
            about = terms(statement.without_names)
            fits = {s: score for s, score in fits.items() if about & s.around}
        elif role is Role.PLAIN and statement.products and not statement.foreign:
            is_fee = holds("fee", clause) or ends("plus", statement.lead)
            fits = {s: score for s, score in fits.items() if score or is_fee}
        if not fits:
            return None
        best = max(fits, key=fits.__getitem__)
        if Role.THRESHOLD in (role, best.role):
            return Use.NONE
        return Use.CUT if Role.SAVING in (role, best.role) else Use.FEE

    def _rate(self, rate: Decimal, statement: Statement) -> Use | None:
        kind = statement.figure.kind
        stated = self._sources.stated(statement, kind)
        around = f"{statement.sentence} {self._customer.message}"
        fits = fitting(stated, statement.clause, around)
        rates = {
            value
            for each in fits
            if not self._is_for_others(each, statement)
            for value in each.figure.values
        }
        if rate in rates | self._sources.by_staff(statement.products, kind):
            return Use.RATE if kind is FigureKind.PERCENT_OFF else Use.NONE
        on_sale = [o for o in offers(statement.products, statement) if o.regular > o.price]
        exact = [100 - 100 * offer.price / offer.regular for offer in on_sale]
        return (
            Use.NONE if kind is FigureKind.PERCENT_OFF and among(rate, exact, Decimal(1)) else None
        )

    def _is_for_others(self, stated: StatedFigure, statement: Statement) -> bool:
        named = set(self._subjects.products(stated.clause) if statement.named else ())
        return bool(named) and named.isdisjoint(statement.products)

    def _is_no_amount(self, statement: Statement) -> bool:
        """Whether a number with nothing to mark it as money is a size, a count or a reference."""
        value = statement.figure.values[0]
        if not statement.foreign:
            labelled = terms(statement.without_names) or "|" in statement.sentence
            priced = statement.is_a_sum or holds("price_asked", self._customer.message)
            if labelled and not priced:
                return True
        own = value in self._customer.numbers and not (statement.foreign or statement.named)
        own |= self._customer.measures_alike(statement)
        return own or value >= LONGEST_PRICE or value in self._sources.other_numbers(statement)

    def _oversells(self, statement: Statement) -> bool:
        """Whether the customer's budget is said to buy what it cannot."""
        if not holds("affords", statement.clause) or holds("falls_short", statement.sentence):
            return False
        lowest = min(prices(statement.in_sentence, statement), default=ZERO)
        return statement.figure.kind is FigureKind.MONEY and lowest > max(statement.figure.values)


def _item(statement: Statement, use: Use) -> StatedAmount:
    counts = frozenset() if use is Use.SUM else statement.quantities
    waived = holds(
        "waived", f"{statement.lead} {' '.join(subject_clauses(statement.until_next)[:2])}"
    )
    added = "+" in statement.stretch + statement.until_next
    binding = added if use in (Use.PRICE, Use.SUM) else not waived
    return StatedAmount(use, statement.figure.values[0], counts, binding)


def _as_unit_price(value: Decimal, statement: Statement) -> Use | None:
    lead, trail = statement.lead, statement.trail
    if statement.is_a_sum and (statement.joint or statement.quantities):
        return None
    found = [offers(subject, statement) for subject in statement.subjects]
    combine = all if statement.joint and not is_range(statement) else any
    if found and combine(among(value, (o.price for o in each), statement.leeway) for each in found):
        return Use.PRICE
    formerly = holds("regular", statement.stretch) or starts("regular_after", trail)
    # Whatever the language, a price in brackets after the price is the former one.
    formerly |= statement.foreign and statement.is_in_brackets
    if formerly and not holds("now", lead):
        return Use.NONE if any(value == o.regular for each in found for o in each) else None
    return None


def _is_bound(value: Decimal, statement: Statement) -> bool:
    """Whether the figure is a true upper or lower bound of a price, as in "under $100"."""
    lead, trail = statement.lead, statement.trail
    if holds("threshold_topic", lead + trail) or holds("reduced", lead + trail):
        return False
    known = prices(statement.products, statement)
    if ends("at_most", lead) or starts("at_most_after", trail):
        return any(price <= value for price in known)
    if ends("at_least", lead) or holds("and_more", statement.figure.words):
        return any(value <= price < 2 * value for price in known)
    return False
