"""Finds a reply's claims to have done something: what only staff can, or a change of the basket."""

import re
from collections.abc import Callable

from chatbot.assistant.guard.patterns import cue, holds, starts, subject_clauses


def claims_action(sentence: str, is_so: Callable[[str], bool] = lambda claim: False) -> bool:
    """`is_so` judges a clause that speaks of the basket. Any other claim is false."""
    if not holds("action_verb", sentence) or starts("condition", sentence.lstrip(" ->")):
        return False
    if sentence.endswith("?") and len(subject_clauses(sentence)) <= 2:
        return False
    return any(
        not (
            holds("not_an_action", subject_clauses(sentence[: action.start()])[-1])
            or holds("noted", action[0])
            or starts("not_an_action_after", sentence[action.end() :])
            or ((claim := _basket_claim(sentence, action)) and is_so(claim))
        )
        for action in cue("action").finditer(sentence)
    )


def _basket_claim(sentence: str, action: re.Match[str]) -> str:
    """The action's clause, if the basket is all that it can be about."""
    before, after = subject_clauses(sentence[: action.start()])[-1], sentence[action.end() :]
    clause = before + action[0] + subject_clauses(after)[0]
    about_basket = holds("basket", action[0])
    if holds("beyond_basket", action[0] if about_basket else clause) or holds(
        "and_more_done", after
    ):
        return ""
    return clause if about_basket or holds("basket_verb", action[0]) else ""
