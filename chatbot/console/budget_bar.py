"""A prompt's tokens by section, as a bar against the budget."""

from dataclasses import dataclass
from itertools import accumulate

from django.utils.translation import gettext_lazy as _

from contextmode.core.receipt import Receipt

SECTIONS = {
    "instructions": _("Instructions"),
    "summary": _("Summary"),
    "facts": _("Key facts"),
    "recalled": _("Recalled messages"),
    "products": _("Products"),
    "policies": _("Policies"),
    "turns": _("Recent turns"),
    "current": _("Current message"),
}


@dataclass(frozen=True)
class Segment:
    name: object
    colour: int
    start: int
    tokens: int


@dataclass(frozen=True)
class Bar:
    segments: list[Segment]
    used: int
    reserve: int
    budget: int

    @property
    def reserve_starts(self) -> int:
        return self.budget - self.reserve


def bar_of(receipt: Receipt) -> Bar:
    tokens = [receipt.tokens_by_section.get(section, 0) for section in SECTIONS]
    parts = zip(SECTIONS.values(), accumulate(tokens, initial=0), tokens, strict=False)
    segments = [
        Segment(name, colour, start, n) for colour, (name, start, n) in enumerate(parts) if n
    ]
    return Bar(segments, receipt.prompt_tokens, receipt.reply_reserve, receipt.budget)
