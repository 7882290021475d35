"""Messages, and the turns that they make up."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple


class Source(StrEnum):
    CUSTOMER = "customer"
    BOT = "bot"
    STAFF = "staff"
    # A notice for people, such as who joined the chat. No model ever sees one.
    SYSTEM = "system"


class Message(NamedTuple):
    """A tuple rather than a dataclass, since a long chat loads thousands for each reply."""

    seq: int
    # Each customer message starts a turn. What comes before the first is turn 0.
    turn: int
    source: Source
    text: str
    agent: str = ""

    @property
    def is_spoken(self) -> bool:
        return self.source != Source.SYSTEM and bool(self.text)


Turn = tuple[Message, ...]


def into_turns(messages: Iterable[Message]) -> list[Turn]:
    return [tuple(turn) for _, turn in groupby(messages, attrgetter("turn"))]
