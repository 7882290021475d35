"""The totals that a reply can rightly reach, from the amounts that it shows and the shop's."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from itertools import accumulate

ZERO, CENT = Decimal(0), Decimal("0.01")
# Past this many possible totals, a match would prove nothing.
MAX_TOTALS = 3000
MAX_ITEMS = 8


class Use(Enum):
    """What a true amount does in a sum."""

    PRICE = auto()
    SUM = auto()
    FEE = auto()
    CUT = auto()
    RATE = auto()
    # A threshold, a difference or the customer's own figure.
    NONE = auto()


@dataclass(frozen=True)
class StatedAmount:
    """An amount that the reply has stated, and that was found true."""

    use: Use
    value: Decimal
    # How many of it there may be.
    counts: frozenset[int] = frozenset()
    # The reply puts it into the next total: a price with a plus sign, or a fee not waived.
    binding: bool = True

    @property
    def amounts(self) -> set[Decimal]:
        return multiples([self.value], self.counts | {1})


@dataclass(frozen=True)
class Extras:
    """Fees and discounts that the reply alludes to, without giving their amounts."""

    fees: Collection[Decimal] = ()
    cuts: Collection[Decimal] = ()
    rates: Collection[Decimal] = ()


def goods(items: Sequence[StatedAmount], unpriced: Sequence[set[Decimal]]) -> set[Decimal]:
    """What the goods may come to. `unpriced` are further products that may be among them."""
    shown = [item for item in items if item.use in (Use.PRICE, Use.SUM)][-MAX_ITEMS:]
    if not shown:
        return sums(line | {ZERO} for line in unpriced) - {ZERO}
    # The latest amount is part of it. An earlier one may be a line, or already be in a subtotal.
    *earlier, latest = shown
    if latest.use is Use.SUM or not latest.binding:
        earlier = [replace(item, binding=False) for item in earlier]
    lines = [latest.amounts, *(i.amounts | (set() if i.binding else {ZERO}) for i in earlier)]
    found = sums([*lines, *(line | {ZERO} for line in unpriced)])
    return found or set(accumulate(item.value for item in reversed(shown)))


def adjusted(amounts: set[Decimal], items: Sequence[StatedAmount], extras: Extras) -> set[Decimal]:
    """Applies discounts and fees. Those stated since the last total are mandatory."""
    last_sum = max((at for at, item in enumerate(items) if item.use is Use.SUM), default=-1)

    def lines(use: Use) -> list[set[Decimal]]:
        stated = {item.value: (at, item) for at, item in enumerate(items) if item.use is use}
        return [
            item.amounts | (set() if item.binding and at > last_sum else {ZERO})
            for at, item in stated.values()
        ][-4:]

    fees, cuts = lines(Use.FEE), lines(Use.CUT)
    rates = {item.value for item in items if item.use is Use.RATE}.union(extras.rates)
    unstated = {ZERO, *extras.fees}
    reduced = differences(amounts, sums([*cuts, {ZERO, *(() if cuts else extras.cuts)}]))
    reduced |= shares(amounts, [100 - rate for rate in rates])
    return sums([reduced, sums([*fees, unstated, *([] if fees else [unstated])])], 10 * MAX_TOTALS)


def sums(lines: Iterable[Collection[Decimal]], limit: int = MAX_TOTALS) -> set[Decimal]:
    """Every sum of one amount from each line. A line that holds zero can be left out."""
    found = {ZERO}
    for line in lines:
        if len(found) * len(line) > limit:
            return set()
        found = {so_far + amount for so_far in found for amount in line}
    return found


def multiples(amounts: Iterable[Decimal], counts: Collection[int]) -> set[Decimal]:
    return {amount * count for amount in amounts for count in counts}


def shares(amounts: Iterable[Decimal], percentages: Collection[Decimal]) -> set[Decimal]:
    return {amount * percentage / 100 for amount in amounts for percentage in percentages}


def differences(these: Iterable[Decimal], those: Collection[Decimal]) -> set[Decimal]:
    return {this - that for this in these for that in those}


def among(value: Decimal, amounts: Iterable[Decimal], leeway: Decimal = ZERO) -> bool:
    """Whether `value` is one of `amounts`, give or take rounding to the cent."""
    return any(abs(value - amount) < CENT + leeway for amount in amounts)
