"""Decides how much of an unfinished sentence can be shown."""

from collections.abc import Callable, Sequence

from chatbot.assistant.guard.cues import cue
from chatbot.assistant.guard.figures import Figure
from chatbot.assistant.guard.signs import may_hold_figure, unfinished_figure

# How far back into text already cleared a verb can begin.
LONGEST_VERB = 14


class Holding:
    """Follows one sentence as it grows, and looks again only at what it has not cleared."""

    def __init__(self, figures: Callable[[str], Sequence[Figure]]) -> None:
        self._figures = figures
        self._cleared = 0
        self._has_verb = False
        # From a figure or a deed on, the rest of the sentence waits: it may yet name the product,
        # or a condition.
        self._waits = False

    def first_doubt(self, sentence: str) -> int:
        if not self._waits:
            self._cleared = min(self._figure_start(sentence), self._claim_start(sentence))
        return self._cleared

    def _figure_start(self, sentence: str) -> int:
        unfinished = unfinished_figure(sentence, self._cleared)
        if unfinished is None:
            return len(sentence)
        settled = sentence[:unfinished]
        if may_hold_figure(settled, self._cleared) and (figures := self._figures(settled)):
            self._waits = True
            return figures[0].start
        return unfinished

    def _claim_start(self, sentence: str) -> int:
        recent = max(0, self._cleared - LONGEST_VERB)
        self._has_verb = self._has_verb or bool(cue("deed_verb").search(sentence, recent))
        if self._has_verb and (deed := cue("deed").search(sentence)):
            self._waits = True
            return deed.start()
        opening = cue("deed_opening", r"\Z").search(sentence, recent)
        return opening.start() if opening else len(sentence)
