"""The results as tables for a terminal, as JSON, and as a page with a plot."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chatbot.evaluation.results import Result
from chatbot.evaluation.scripts import ProbeKind

KINDS = {
    ProbeKind.SLOTTED: gettext_lazy("Slotted"),
    ProbeKind.UNSLOTTED: gettext_lazy("Unslotted"),
    ProbeKind.CORRECTED: gettext_lazy("Corrected"),
    ProbeKind.REWORDED: gettext_lazy("Reworded"),
    ProbeKind.DEPENDED_ON: gettext_lazy("Depended on"),
    ProbeKind.LATER: gettext_lazy("Next chat"),
    ProbeKind.NEVER_GIVEN: gettext_lazy("Never given"),
}
MISSES_SHOWN = 30
# Labels on the plot keep this many percent of its height apart.
LABEL_GAP = 4.5


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Report:
    conversations: int
    small_talk_turns: int
    responder: str
    summariser: str
    currency: str
    profiles: list[Result]
    # What `--tune` chose.
    cheapest: dict[str, Any] | None = None

    def tables(self) -> list[Table]:
        given: list[ProbeKind] = [kind for kind in KINDS if kind is not ProbeKind.NEVER_GIVEN]
        # A right answer to such a question need not repeat what it depends on.
        answered: list[ProbeKind] = [kind for kind in KINDS if kind is not ProbeKind.DEPENDED_ON]
        costs = [_("Tokens a turn"), _("In the last ten"), _("Calls a turn")]
        return [
            self._shares(_("The fact reached the prompt"), "reached", given),
            self._shares(_("The answer was right"), "right", answered),
            Table(
                _("What it takes, helpers included"),
                [_("Profile"), *costs, _("%s a conversation") % self.currency],
                [_costs(result) for result in self.profiles],
            ),
        ]

    def notes(self) -> Iterator[str]:
        yield _(
            "Conversations: %(conversations)d, each with %(small_talk_turns)d more turns of small "
            "talk. Answers: %(responder)s. Summaries: %(summariser)s."
        ) % vars(self)
        if count := sum(result.stand_ins for result in self.profiles):
            yield _("The model failed %d times, and the built-in responder stood in.") % count
        if any(result.cost_a_conversation is None for result in self.profiles):
            yield _("For costs, give the models' prices in the shop settings, or with --price.")
        if self.cheapest:
            yield (
                _(
                    "The cheapest profile that keeps recall is %(name)s: window %(window_turns)d, "
                    "summarise after %(fold_after_turns)d, token budget %(budget)d."
                )
                % self.cheapest
            )

    def as_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=2)

    def as_html(self) -> str:
        misses = [(result.name, result.misses[:MISSES_SHOWN]) for result in self.profiles]
        context = {"report": self, "plot": _plot(self.profiles), "misses": misses}
        return render_to_string("evaluation/report.html", context)

    def _shares(self, title: str, measure: str, kinds: list[ProbeKind]) -> Table:
        asked = self.profiles[0].by_kind
        headers = [f"{KINDS[kind]} ({asked[kind].asked})" for kind in kinds]
        rows = [
            [each.name, *(percent(getattr(each.by_kind[kind], measure)) for kind in kinds)]
            for each in self.profiles
        ]
        return Table(title, [_("Profile"), *headers], rows)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def _costs(result: Result) -> list[str]:
    cost = result.cost_a_conversation
    return [
        result.name,
        f"{result.tokens_a_turn:,.0f}",
        f"{result.tokens_a_late_turn:,.0f}",
        f"{result.calls_a_turn:.2f}",
        "–" if cost is None else f"{cost:.4f}",
    ]


def _plot(results: list[Result]) -> dict[str, Any]:
    """In percent of the plot's width and height."""
    widest = 400 * math.ceil(max(result.tokens_a_turn for result in results) * 1.15 / 400)
    points: list[dict[str, Any]] = []
    for result in sorted(results, key=lambda result: result.overall.reached or 0):
        x, y = 100 * result.tokens_a_turn / widest, 100 - 100 * (result.overall.reached or 0)
        near = [point["label_y"] for point in points if abs(point["x"] - x) < 22]
        label_y = min([y, *(taken - LABEL_GAP for taken in near)])
        points.append({"name": result.name, "x": x, "y": y, "label_y": label_y})
    marks = [{"at": n, "tokens": widest * n // 100, "recall": 100 - n} for n in range(0, 101, 25)]
    return {"points": points, "marks": marks}
