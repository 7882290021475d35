"""Arithmetic on prices."""

from collections.abc import Collection, Iterable
from decimal import Decimal

# Past this many possible totals, a match would prove nothing.
MAX_TOTALS = 5000
CENT = Decimal("0.01")


def totals(lines: Iterable[Collection[Decimal]]) -> set[Decimal]:
    """Every sum of one amount from each line. A line that holds zero can be left out."""
    sums = {Decimal(0)}
    for line in lines:
        if len(sums) * len(line) > MAX_TOTALS:
            return set()
        sums = {so_far + amount for so_far in sums for amount in line}
    return sums


def multiples(amounts: Iterable[Decimal], quantities: Collection[int]) -> set[Decimal]:
    return {amount * quantity for amount in amounts for quantity in quantities}


def shares(amounts: Iterable[Decimal], percentages: Collection[Decimal]) -> set[Decimal]:
    return {amount * percentage / 100 for amount in amounts for percentage in percentages}


def differences(these: Iterable[Decimal], those: Collection[Decimal]) -> set[Decimal]:
    return {this - that for this in these for that in those}


def among(value: Decimal, amounts: Iterable[Decimal]) -> bool:
    """Allows for rounding to the cent, in either direction."""
    return any(abs(value - amount) < CENT for amount in amounts)
