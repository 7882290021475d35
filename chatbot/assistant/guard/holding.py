"""Decides how much of an unfinished sentence can be shown."""

from chatbot.assistant.guard.patterns import cue
from chatbot.assistant.guard.prefilter import first_possible_figure, unfinished_figure

# How far back into text already cleared a verb can begin.
LONGEST_VERB = 14


class Holding:
    """Follows one sentence as it grows, and looks again only at what it has not cleared."""

    def __init__(self) -> None:
        self._cleared = 0
        self._has_verb = False
        # From a figure or an action on, the rest of the sentence waits: it may yet name the
        # product, or a condition.
        self._waits = False

    def first_doubt(self, sentence: str) -> int:
        if not self._waits:
            self._cleared = min(self._figure_start(sentence), self._action_start(sentence))
        return self._cleared

    def _figure_start(self, sentence: str) -> int:
        unfinished = unfinished_figure(sentence, self._cleared)
        if unfinished is None:
            return len(sentence)
        if (
            figure_start := first_possible_figure(sentence[:unfinished], self._cleared)
        ) is not None:
            self._waits = True
            # The figure may begin with words that alone would be harmless: "two hundred".
            opening = unfinished_figure(sentence[:figure_start], self._cleared)
            return figure_start if opening is None else opening
        return unfinished

    def _action_start(self, sentence: str) -> int:
        recent = max(0, self._cleared - LONGEST_VERB)
        self._has_verb = self._has_verb or bool(cue("action_verb").search(sentence, recent))
        if self._has_verb and (action := cue("action").search(sentence)):
            self._waits = True
            return action.start()
        opening = cue("action_opening", r"\Z").search(sentence, recent)
        return opening.start() if opening else len(sentence)
