"""Finds a reply's claim to have done what only staff can."""

from chatbot.assistant.guard.cues import cue, holds, starts
from chatbot.assistant.guard.text import clauses


def claims_a_deed(sentence: str) -> bool:
    if sentence.endswith("?") and len(clauses(sentence)) <= 2:
        return False
    for deed in cue("deed").finditer(sentence):
        lead = clauses(sentence[: deed.start()])[-1]
        conditional = starts("condition", sentence.lstrip(" ->"))
        if not (
            conditional
            or holds("not_a_deed", lead)
            or holds("noted", deed[0])
            or starts("not_a_deed_after", sentence[deed.end() :])
        ):
            return True
    return False


def claim_start(unfinished: str) -> int:
    """Where a claim begins or may be about to, or else the end."""
    found = cue("deed").search(unfinished) or cue("deed_opening", r"\Z").search(unfinished)
    return found.start() if found else len(unfinished)
