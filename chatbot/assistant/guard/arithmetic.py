"""Checks an amount that the shop does not state: a total, a saving, a difference or a share."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from chatbot.assistant.guard import totals
from chatbot.assistant.guard.buffer import folded, plain
from chatbot.assistant.guard.customer import Customer
from chatbot.assistant.guard.figures import FigureKind, find_figures, find_numbers, find_quantities
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.offers import offers, prices
from chatbot.assistant.guard.patterns import ends, holds, starts
from chatbot.assistant.guard.roles import Role
from chatbot.assistant.guard.sources import Sources, fitting
from chatbot.assistant.guard.statements import Statement
from chatbot.assistant.guard.subjects import Subjects
from chatbot.assistant.guard.totals import (
    ZERO,
    Extras,
    StatedAmount,
    Use,
    among,
    differences,
    multiples,
    shares,
)
from chatbot.knowledge.listings import Listing

# How many of the products discussed before may be in a total that does not name them.
UNNAMED_PRODUCTS = 5
EARLIER_SUMS = 3
DISCOUNTED_ITEMS = 4
MAX_PARTS = 1000

Amounts = set[Decimal]


class Arithmetic:
    def __init__(
        self,
        truth: GroundTruth,
        subjects: Subjects,
        sources: Sources,
        customer: Customer,
        earlier: Callable[[], Sequence[StatedAmount]],
    ) -> None:
        self._truth, self._subjects, self._sources = truth, subjects, sources
        self._customer, self._earlier = customer, earlier

    def derived(
        self, statement: Statement, before: Sequence[StatedAmount], after: Sequence[StatedAmount]
    ) -> Use | None:
        """The amount's use in a sum, if it can be calculated from the true amounts around it."""
        figure = statement.figure
        if figure.kind is not FigureKind.MONEY or len(figure.values) > 1:
            return None
        items = [*before, *(replace(item, binding=False) for item in after)]
        for use, amounts in self._possible(statement, items, len(before)):
            if among(figure.values[0], amounts - {ZERO}, statement.leeway):
                return use
        return None

    def _possible(
        self, statement: Statement, items: Sequence[StatedAmount], at: int
    ) -> Iterator[tuple[Use, Amounts]]:
        """Yields the amounts it could be, fastest first. The statement precedes `items[at]`."""
        role, clause = statement.role, statement.clause
        yield Use.FEE, self._fees(statement, items)
        if role in (Role.PLAIN, Role.THRESHOLD) and holds("per_part", clause):
            yield Use.NONE, self._parts(statement, items)
        with_fee = role is Role.FEE and any(item.use is Use.FEE for item in items[:at])
        if role is Role.PLAIN or with_fee or ends("remainder", statement.lead):
            for amounts in self._totals(statement, items, at):
                yield Use.SUM, amounts
        saves = (
            role in (Role.SAVING, Role.DIFFERENCE)
            or statement.foreign
            or holds("reduced", statement.stretch)
        )
        compared = statement.asides and holds("compared", statement.sentence)
        if saves and not compared and not holds("coupon", clause):
            yield Use.NONE, self._sale_savings(statement)
            yield Use.CUT, self._discounts(statement, items)
        # One saves by choosing the cheaper product, but that is no discount.
        by_choice = holds("saves", statement.lead) and not holds("coupon", clause)
        if role is Role.DIFFERENCE or by_choice or statement.foreign:
            yield Use.NONE, self._gaps(statement, items)
            yield Use.NONE, self._gaps_from_earlier(statement, items)

    def _totals(
        self, statement: Statement, items: Sequence[StatedAmount], at: int
    ) -> Iterator[Amounts]:
        own = prices(statement.products, statement)
        if (
            ends("each", statement.lead) or starts("each", statement.trail)
        ) and not statement.joint:
            yield shares(own, [100 - rate for rate in self._extras(statement, items).rates])
            return
        summing = statement.foreign or holds("total", f"{statement.stretch} {statement.trail}")
        counts = self._counts(statement)
        times = counts if summing or not statement.named else self._counts_here(statement)
        yield multiples(own, times) - (set() if statement.quantities else own)
        # As in "The Trail is the lightest, $80", where nothing else could be summed.
        first = statement.sentence.startswith(statement.stretch.rstrip())
        alone = first and statement.in_sentence
        of_one = statement.named or (alone and not holds("fee", statement.sentence))
        if of_one and not (summing or statement.joint or statement.asides):
            # Said of one product, it is that one's price, after any discount in the sentence.
            if holds("reduced", statement.sentence) or any(i.use is Use.RATE for i in items):
                loose = [replace(i, binding=False) for i in items if i.use in (Use.CUT, Use.RATE)]
                extras = replace(self._extras(statement, items), fees=())
                yield (
                    totals.adjusted(multiples(own, statement.quantities | {1}), loose, extras) - own
                )
            return
        plain_sum = not (holds("fee", statement.clause) or holds("reduced", statement.sentence))
        if statement.joint and first and plain_sum:
            yield totals.sums(prices(subject, statement) for subject in statement.subjects)
        extras, named = self._extras(statement, items), self._named(statement, summing)
        if statement.lead.rstrip().endswith("="):
            # An equation has all its terms in it.
            said = statement.sentence[: statement.figure.start]
            extras = extras if holds("reduced", said) or holds("fee", said) else Extras()
            counts = statement.quantities
        items = [replace(i, counts=i.counts | counts) if i.use is Use.PRICE else i for i in items]
        # One product's price, said of another, is no total.
        single = (
            set()
            if statement.is_a_sum and not counts
            else prices(statement.in_reply, statement) | own
        )

        def with_products(products: Sequence[Listing], bases: Collection[Decimal] = ()) -> Amounts:
            shown = {item.value for item in items if item.use is Use.PRICE}
            units = (prices([p], statement) | self._sources.by_staff([p]) for p in products)
            lines = [multiples(each, counts | {1}) for each in units if each.isdisjoint(shown)]
            lines += [set(bases)] if bases else []
            goods = totals.goods(items, lines) | totals.goods(items[:at], lines)
            return totals.adjusted(goods, items, extras) - single

        yield with_products(named)
        # Where the reply shows its working, the total must follow from that.
        if sum(item.use in (Use.PRICE, Use.SUM) for item in items[:at]) < 2:
            earlier = self._earlier_sums()
            yield with_products(named, earlier) | earlier
            for product in self._truth.discussed[:2] if earlier else ():
                yield with_products([product], earlier)
            if summing:
                yield with_products(
                    [*dict.fromkeys([*named, *self._truth.discussed[:UNNAMED_PRODUCTS]])][:6]
                )

    def _named(self, statement: Statement, summing: bool) -> list[Listing]:
        """The products that the reply or the question puts into a total."""
        named = [*statement.in_sentence, *statement.products]
        if summing:
            named += [
                *statement.in_reply,
                *self._subjects.products(plain(self._truth.customer_texts[-1])),
            ]
        in_view = [product for product in named if product in self._truth.discussed]
        few = next((each for each in (named, statement.in_sentence) if len(set(each)) < 5), ())
        return list(dict.fromkeys([*in_view, *few]))[:5]

    def _earlier_sums(self) -> Amounts:
        sums = [item.value for item in self._earlier() if item.use is Use.SUM]
        return {*sums[-EARLIER_SUMS:], self._truth.basket.subtotal} - {ZERO}

    def _counts_here(self, statement: Statement) -> frozenset[int]:
        return self._counts(statement) if statement.quantities else self._customer.counts_now

    def _counts(self, statement: Statement) -> frozenset[int]:
        said = statement.earlier
        counts = (
            statement.quantities
            or find_quantities(said, find_figures(said))
            or self._customer.quantities
        )
        # Four chairs that are sold in pairs are two of the product.
        packs = {n for each in statement.products for n in find_quantities(folded(each.title), [])}
        return counts | {count // n for count in counts for n in packs if not count % n}

    def _extras(self, statement: Statement, items: Sequence[StatedAmount]) -> Extras:
        """The fees and discounts that the words allude to."""
        words = f"{statement.earlier} {statement.bare_sentence} {self._customer.message}"
        stated = self._sources.stated(statement)
        fit = fitting([s for s in stated if s.role not in (Role.THRESHOLD, Role.SAVING)], "", words)
        likeliest = sorted((s for s in fit if fit[s] or holds("fee", words)), key=lambda s: -fit[s])
        fees = {each.figure.values[0] for each in likeliest[:3]} - {item.value for item in items}
        cuts = fitting([each for each in stated if each.role is Role.SAVING], "", words)
        rates = fitting(self._sources.stated(statement, FigureKind.PERCENT_OFF), "", words)
        reduced = holds("reduced", words)
        return Extras(
            () if holds("free_delivery", statement.until_next) else fees,
            {each.figure.values[0] for each in cuts if reduced or cuts[each]},
            {each.figure.values[0] for each in rates if reduced}
            | self._sources.by_staff(statement.products, FigureKind.PERCENT_OFF),
        )

    def _bought(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        products = [*statement.products, *statement.in_sentence]
        own = multiples(prices(products, statement), self._counts(statement) | {1})
        shown = {item.value for item in items if item.use in (Use.PRICE, Use.SUM)}
        return own | shown | totals.goods(items, [])

    def _fees(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        """A fee for each of several things, or one that is a share of the price."""
        if holds("percent_fee_after", statement.sentence):
            rates = self._sources.stated(statement, FigureKind.PERCENT_FEE)
            return shares(self._bought(statement, items), [each.figure.values[0] for each in rates])
        if not statement.quantities or statement.is_a_sum or statement.role is Role.SAVING:
            return set()
        fits = fitting(self._sources.stated(statement), statement.clause, "")
        fees = [
            s.figure.values[0]
            for s in fits
            if fits[s] and s.role in (Role.PLAIN, Role.FEE, Role.DIFFERENCE)
        ]
        return multiples(fees, statement.quantities)

    def _discounts(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        rates = {item.value for item in items if item.use is Use.RATE} or {
            each.figure.values[0]
            for each in self._sources.stated(statement, FigureKind.PERCENT_OFF)
        }
        if not rates:
            return set()
        # A discount may leave some of the goods out, such as those on sale.
        priced = [item for item in items if item.use is Use.PRICE][-DISCOUNTED_ITEMS:]
        some = totals.sums({ZERO, item.value} for item in priced)
        return shares(self._bought(statement, items) | self._earlier_sums() | some, rates)

    def _sale_savings(self, statement: Statement) -> Amounts:
        found = offers(statement.products, statement)
        return multiples((o.regular - o.price for o in found), self._counts(statement) | {1})

    def _gaps(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        """The differences from other products and variants, a budget or a threshold."""
        own, clause = prices(statement.products, statement), statement.clause
        shown = {item.value for item in items if item.use in (Use.PRICE, Use.SUM)}
        asides = [p for aside in statement.asides if aside not in statement.subjects for p in aside]
        if statement.named and asides and holds("compared", clause):
            gaps = multiples(
                differences(own, prices(asides, statement)), statement.quantities | {1}
            )
            if holds("cheaper", clause) != holds("dearer", clause):
                return {-gap for gap in gaps} if holds("cheaper", clause) else gaps
            return set(map(abs, gaps))
        # Two prices in the reply are the two that it compares.
        own = shown if len(shown) > 1 else own | shown | prices(asides, statement)
        unnamed = [*self._truth.discussed[:UNNAMED_PRODUCTS], *self._truth.basket.products]
        others = own if len(shown) > 1 else own | prices(unnamed, statement)
        gaps = differences(own, others | multiples(own, statement.quantities))
        gaps |= differences(self._bought(statement, items), self._limits(statement, items))
        return multiples(map(abs, gaps), statement.quantities | {1})

    def _gaps_from_earlier(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        shown = {item.value for item in items if item.use is Use.SUM}
        return set(
            map(abs, differences(self._earlier_sums(), shown | self._limits(statement, items)))
        )

    def _limits(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        said = f"{statement.earlier} {statement.sentence}"
        limits = {item.value for item in items if item.use in (Use.NONE, Use.FEE)}
        if holds("budget", said):
            limits |= self._customer.numbers
        if holds("fee", said) or holds("reduced", said):
            stated = self._sources.stated(statement)
            limits |= {each.figure.values[0] for each in stated if each.role is Role.THRESHOLD}
        return limits

    def _parts(self, statement: Statement, items: Sequence[StatedAmount]) -> Amounts:
        """An instalment, a person's share, or what one piece of a pack costs."""
        packs = (f"{each.title} {each.options}" for each in statement.products)
        texts = (statement.earlier, statement.sentence, self._customer.message, *packs)
        numbers = {each.values[0] for text in texts for each in find_numbers(folded(text))}
        parts = [n for n in numbers if 1 < n <= MAX_PARTS and n == int(n)]
        wholes = self._bought(statement, items) | self._earlier_sums()
        return {whole / n for whole in wholes for n in parts}
