"""Decides whether an amount or a discount is true of what it is said of."""

from collections import deque
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from chatbot.assistant.guard.cues import ends, holds, starts
from chatbot.assistant.guard.customer import Customer
from chatbot.assistant.guard.figures import Figure, Kind, find_quantities
from chatbot.assistant.guard.names import Names
from chatbot.assistant.guard.offers import offers
from chatbot.assistant.guard.roles import Role, role_of
from chatbot.assistant.guard.sources import Source, read_sources, terms
from chatbot.assistant.guard.statements import Statement, Subject
from chatbot.assistant.guard.sums import among, differences, multiples, shares, totals
from chatbot.knowledge.listings import Knowledge

ZERO = Decimal(0)
# How far from the price "about $40" may be.
ROUGHLY = Decimal("0.02")
# How many of the latest sentences a sum can draw on.
REMEMBERED = 30


class Prices:
    """What is true, and what the talk has brought up so far."""

    def __init__(
        self, knowledge: Knowledge, names: Names, customer: Customer, currency: str
    ) -> None:
        self._knowledge, self._names = knowledge, names
        self._customer, self._currency = customer, currency
        self._sentences: deque[tuple[str, Sequence[Figure]]] = deque(maxlen=REMEMBERED)

    def note(self, sentence: str, figures: Sequence[Figure]) -> None:
        self._sentences.append((sentence, figures))

    def is_true(self, statement: Statement) -> bool:
        if statement.figure.kind is Kind.MONEY:
            true = all(self._is_true_amount(value, statement) for value in statement.figure.values)
        else:
            true = all(self._is_true_rate(value, statement) for value in statement.figure.values)
        return true or (self._customer.is_echoed_by(statement) and not self._oversells(statement))

    def _oversells(self, statement: Statement) -> bool:
        """Whether the customer's budget is said to buy what it cannot."""
        sentence = statement.sentence
        if not holds("affords", statement.lead + statement.trail) or holds("falls_short", sentence):
            return False
        prices = _prices([m.products for m in self._names.mentions(sentence)], statement)
        is_money = statement.figure.kind is Kind.MONEY
        return is_money and min(prices, default=ZERO) > max(statement.figure.values)

    def _is_true_rate(self, rate: Decimal, statement: Statement) -> bool:
        kind = statement.figure.kind
        if rate in self._stated(statement, kind=kind):
            return True
        on_sale = [o for o in offers(statement.products, statement) if o.regular > o.price]
        exact = [100 - 100 * offer.price / offer.regular for offer in on_sale]
        return kind is Kind.PERCENT_OFF and any(abs(rate - true) < 1 for true in exact)

    def _is_true_amount(self, value: Decimal, statement: Statement) -> bool:
        role = role_of(statement.lead, statement.trail)
        if role is Role.PLAIN and _is_unit_price(value, statement):
            return True
        if self._is_stated(value, statement, role) or _is_true_bound(value, statement):
            return True
        if holds("percent_fee_after", statement.sentence):
            rates = self._stated(statement, kind=Kind.PERCENT_FEE)
            if among(value, shares(_prices(statement.subjects, statement), rates)):
                return True
        match role:
            case Role.SAVING:
                # One saves by choosing the cheaper product, but that is no discount.
                gaps = self._gaps(statement) if holds("saves", statement.lead) else set()
                return among(value, self._savings(statement) | gaps) and not _is_coupon(statement)
            case Role.DIFFERENCE:
                compared = statement.asides and holds("compared", statement.sentence)
                savings = set() if compared else self._savings(statement)
                return among(value, savings | self._gaps(statement))
            case Role.PLAIN:
                return among(value, self._totals(statement))
        return False

    def _is_stated(self, value: Decimal, statement: Statement, role: Role) -> bool:
        """Whether a policy or a description gives this amount, and for the same thing."""
        alike = [
            source
            for source in self._sources_for(statement, Kind.MONEY)
            if (source.role is Role.THRESHOLD) == (role is Role.THRESHOLD)
        ]
        sources = [source for source in alike if value in source.figure.values]
        about = terms(statement.lead, self._names)
        if role is Role.FEE:
            # "Express delivery" is not the standard kind, where the shop has both.
            return any(
                not any(about & source.terms < about & other.terms for other in alike)
                for source in sources
            )
        if role is Role.SAVING:
            return any(source.role in {Role.SAVING, Role.PLAIN} for source in sources)
        if role is Role.DIFFERENCE and holds("than", statement.lead + statement.trail):
            return any(about & source.terms for source in sources)
        if role is not Role.PLAIN or holds("fee", statement.lead):
            return bool(sources)
        if statement.named or holds("product_price", statement.lead):
            # A product's price comes from the catalogue alone.
            return any(about & source.terms for source in sources)
        about |= terms(statement.sentence + self._customer.message, self._names)
        return any(about & source.terms or not self._knowledge.products for source in sources)

    def _savings(self, statement: Statement) -> set[Decimal]:
        found = offers(statement.products, statement)
        counts = self._counts(statement) | {1}
        rates = self._stated(statement, kind=Kind.PERCENT_OFF)
        bought = multiples((offer.price for offer in found), counts)
        on_sale = multiples((offer.regular - offer.price for offer in found), counts)
        return (on_sale | shares(bought, rates)) - {ZERO}

    def _gaps(self, statement: Statement) -> set[Decimal]:
        """The differences from other products and variants, a budget or a threshold."""
        own = _prices([tuple(statement.products)], statement)
        words = statement.lead + statement.trail
        asides = [aside for aside in statement.asides if aside not in statement.subjects]
        if asides and holds("compared", words):
            gaps = differences(own, _prices(asides, statement))
            if holds("cheaper", words) != holds("dearer", words):
                return {-gap for gap in gaps} if holds("cheaper", words) else gaps
            return set(map(abs, gaps))
        own |= _prices(asides, statement)
        others = set(own)
        if holds("compared", words) or len(statement.subjects) > 1:
            others |= _prices([self._knowledge.products], statement)
        if holds("budget", statement.sentence):
            others |= {value for figure in self._customer.figures for value in figure.values}
        if holds("fee", statement.sentence):
            others |= self._stated(statement, Role.THRESHOLD)
        bought = own | self._totals(statement)
        return set(map(abs, differences(bought, others))) - {ZERO}

    def _totals(self, statement: Statement) -> set[Decimal]:
        words = f"{statement.stretch} {statement.trail}"
        if ends("each", statement.lead) and not statement.joint:
            return set()
        summing = holds("total", words)
        counts = set(statement.quantities)
        if (summing or not statement.named) and not starts("each", statement.trail):
            counts = self._counts(statement)
        elif starts("each", statement.trail):
            counts = set()
        lines = self._lines(statement, counts, summing)
        goods = (totals(lines) | (self._column_totals() if summing else set())) - {ZERO}
        said = "".join(self._said) if summing else statement.stretch
        if holds("reduced", said + statement.sentence[: statement.figure.start] + statement.trail):
            rates = self._stated(statement, kind=Kind.PERCENT_OFF)
            cuts = self._stated(statement, Role.SAVING)
            goods |= shares(goods, [100 - rate for rate in rates]) | differences(goods, cuts)
        about = terms(said + statement.trail, self._names)
        fees = {
            value
            for source in self._sources_for(statement, Kind.MONEY)
            if source.role not in {Role.THRESHOLD, Role.SAVING}
            and (about & source.terms or holds("fee", said + statement.trail))
            for value in source.figure.values
        }
        # A sentence that states its fees is held to them.
        stated = {v for f in self._sentences[-1][1] if f != statement.figure for v in f.values}
        fees = fees & stated or fees
        sums = goods | totals([goods, *({ZERO, fee} for fee in fees)])
        return sums - _prices(statement.subjects, statement)

    def _column_totals(self) -> set[Decimal]:
        """The sums of the amounts that end the lines above, which have all been found true."""
        above = [figures[-1] for _, figures in list(self._sentences)[:-1] if figures]
        amounts = [figure.values[0] for figure in reversed(above) if figure.kind is Kind.MONEY]
        return set(list(accumulate(amounts))[1:])

    def _lines(self, statement: Statement, counts: set[int], summing: bool) -> list[set[Decimal]]:
        """What each product that may be part of a sum adds to it."""
        subjects = statement.subjects
        if not (statement.joint or summing):
            subjects = (tuple(statement.products),)
        required = subjects if statement.named else ()
        others: list[Subject] = [*statement.asides] if holds("added", statement.lead) else []
        if summing and not (statement.named and statement.quantities):
            said = [] if statement.joint else self._said
            others += [mention.products for text in said for mention in self._names.mentions(text)]
        optional: list[Subject] = []
        for subject in [*subjects, *others]:
            if subject not in [*required, *optional]:
                optional.append(subject)
        amounts = [
            multiples(_prices([subject], statement), counts | {1})
            for subject in [*required, *optional]
        ]
        return amounts[: len(required)] + [line | {ZERO} for line in amounts[len(required) :]]

    def _counts(self, statement: Statement) -> set[int]:
        if statement.quantities:
            return set(statement.quantities)
        earlier = (find_quantities(sentence, figures) for sentence, figures in self._sentences)
        return set(self._customer.quantities).union(*earlier)

    def _stated(
        self, statement: Statement, role: Role | None = None, kind: Kind = Kind.MONEY
    ) -> set[Decimal]:
        sources = self._sources_for(statement, kind)
        return {v for s in sources if role in {None, s.role} for v in s.figure.values}

    def _sources_for(self, statement: Statement, kind: Kind) -> list[Source]:
        products = statement.products
        if not statement.named:
            products += [
                p for name in self._names.mentions(statement.sentence) for p in name.products
            ]
        return [
            source
            for source in self._sources
            if source.figure.kind is kind
            and source.applies_to(products)
            and statement.figure.may_be_in(source.figure.currency(source.currency))
        ]

    @property
    def _said(self) -> list[str]:
        return [self._customer.message, *(sentence for sentence, _ in self._sentences)]

    @cached_property
    def _sources(self) -> Sequence[Source]:
        return read_sources(self._knowledge, self._names, self._currency)


def _prices(subjects: Iterable[Subject], statement: Statement) -> set[Decimal]:
    products = [product for subject in subjects for product in subject]
    return {offer.price for offer in offers(products, statement, narrow=False)}


def _is_unit_price(value: Decimal, statement: Statement) -> bool:
    lead, trail = statement.lead, statement.trail
    several = statement.joint or bool(statement.quantities)
    if several and (holds("sum_only", lead) or starts("sum_only", trail)):
        return False
    is_range = len(statement.figure.values) > 1 or ends("lowest", lead) or starts("lowest", trail)
    formerly = holds("regular", statement.stretch) or starts("regular_after", trail)
    formerly = formerly and not holds("now", lead)
    leeway = value * ROUGHLY if ends("about", lead) or starts("about_after", trail) else ZERO
    matches = [
        any(
            abs(value - offer.price) <= leeway or (formerly and value == offer.regular)
            for offer in offers(subject, statement)
        )
        for subject in statement.subjects
    ]
    return all(matches) if statement.joint and not is_range else any(matches)


def _is_coupon(statement: Statement) -> bool:
    return holds("coupon", statement.lead + statement.trail)


def _is_true_bound(value: Decimal, statement: Statement) -> bool:
    """Such as "under $100", of a price that is."""
    lead, trail = statement.lead, statement.trail
    if holds("threshold_topic", lead + trail) or holds("reduced", lead + trail):
        return False
    prices = _prices(statement.subjects, statement)
    if ends("at_most", lead) or starts("at_most_after", trail):
        return any(price <= value for price in prices)
    if ends("at_least", lead) or holds("and_more", statement.figure.words):
        return any(value <= price < 2 * value for price in prices)
    return False
