"""The geometry of the charts, which templates draw as SVG: no script, and no inline style."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Values = Sequence[float | None]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def around(cls, values: Values) -> "Scale":
        """From zero to a round number."""
        known = [0, *(value for value in values if value is not None)]
        return cls(-_round_up(-min(known)), _round_up(max(known)) or 1)

    @property
    def marks(self) -> list[float]:
        return [self.high, (self.high + self.low) / 2, self.low]

    def percent(self, value: float | None) -> float:
        return round(100 * ((value or 0) - self.low) / (self.high - self.low), 1)

    def path(self, values: Values) -> str:
        """In a box of 100 by 100. A gap breaks the line, and a point alone is a dot."""
        steps, drawing = [], False
        for at, value in enumerate(values):
            if value is not None:
                point = f"{100 * at / max(len(values) - 1, 1):.1f} {100 - self.percent(value):.1f}"
                steps.append(f"L{point}" if drawing else f"M{point}h0")
            drawing = value is not None
        return "".join(steps)


def _round_up(value: float) -> float:
    if value <= 0:
        return 0
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(step * magnitude for step in (1, 2, 4, 6, 8, 10) if step * magnitude >= value)
