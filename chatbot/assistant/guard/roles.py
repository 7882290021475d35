"""Classifies an amount, as a fee or a threshold for example, by the words beside it."""

from enum import Enum, auto

from chatbot.assistant.guard.patterns import ends, starts


class Role(Enum):
    # "$20 off"
    SAVING = auto()
    # "$20 more"
    DIFFERENCE = auto()
    # "orders over $50"
    THRESHOLD = auto()
    # "shipping is $6"
    FEE = auto()
    PLAIN = auto()


def role_of(before: str, after: str) -> Role:
    if ends("threshold_before", before) or starts("threshold_after", after):
        return Role.THRESHOLD
    if ends("saving_before", before) or starts("saving_after", after):
        return Role.SAVING
    if ends("difference_before", before) or starts("difference_after", after):
        return Role.DIFFERENCE
    return Role.FEE if ends("fee_before", before) or starts("fee_after", after) else Role.PLAIN
