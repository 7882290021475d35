"""Tells whoever in this process is watching a conversation that there is something to see.

A watcher learns only that something changed, and reads what from the database, so that a lost or
doubled notice does no harm. A reply being written is the exception: it goes straight to the
sockets of the process that writes it.
"""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from chatbot.conversations import relay
from chatbot.conversations.models import Conversation

# Words that arrive within this many seconds of each other go out in one frame.
DRAFT_INTERVAL = 0.06

_watches: dict[str, tuple["Watch", ...]] = {}
_drafts: dict[str, "Draft"] = {}


class Watch:
    def __init__(self) -> None:
        # Whether stored rows have changed. It is the watcher's to reset.
        self.changed = False
        # The conversation and the last message that the watcher has, if it keeps count.
        self.position: tuple[UUID | None, int] | None = None
        self.loop = asyncio.get_running_loop()
        self._woken = asyncio.Event()

    def wake(self, changed: bool = False) -> None:
        self.changed |= changed
        self._woken.set()

    async def wait(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()


@contextmanager
def watching(topic: UUID | str) -> Iterator[Watch]:
    """`topic` is a conversation's id, or a visitor's key for whichever conversation is theirs."""
    key, watch = str(topic), Watch()
    # Tuples, because other threads read them.
    _watches[key] = (*_watches.get(key, ()), watch)
    try:
        yield watch
    finally:
        if others := tuple(each for each in _watches[key] if each is not watch):
            _watches[key] = others
        else:
            del _watches[key]


def announce(conversation: Conversation) -> None:
    """Tells every process, once the transaction commits. Any thread may call this."""
    topics = [str(conversation.pk), *filter(None, [conversation.visitor])]

    def tell() -> None:
        notify(topics)
        relay.publish(topics)

    transaction.on_commit(tell)


def notify(topics: Iterable[str]) -> None:
    for topic in topics:
        for watch in _watches.get(topic, ()):
            watch.loop.call_soon_threadsafe(watch.wake, True)


def catch_up(visitor: str, conversation_id: UUID, last_seq: int) -> None:
    """Wakes those of a visitor's watchers who have missed a notice."""
    for watch in _watches.get(visitor, ()):
        if watch.position not in (None, (conversation_id, last_seq)):
            watch.wake(changed=True)


class Draft:
    """A reply as far as the customer may see it."""

    def __init__(self, conversation: Conversation, asked_seq: int) -> None:
        self.asked_seq = asked_seq
        self.text = ""
        self.begun_at: datetime | None = None
        self._visitor = conversation.visitor
        self._showing: asyncio.TimerHandle | None = None

    def write(self, text: str) -> None:
        if not text:
            return
        self.text += text
        if self.begun_at is None:
            self.begun_at = timezone.now()
            self._show()
        elif self._showing is None:
            self._showing = asyncio.get_running_loop().call_later(DRAFT_INTERVAL, self._show)

    def clear(self) -> None:
        self.text = ""
        self._show()

    def _show(self) -> None:
        self._showing = None
        for watch in _watches.get(self._visitor, ()):
            watch.wake()


@contextmanager
def drafting(conversation: Conversation, asked_seq: int) -> Iterator[Draft]:
    key = str(conversation.pk)
    draft = _drafts[key] = Draft(conversation, asked_seq)
    try:
        yield draft
    finally:
        if _drafts.get(key) is draft:
            del _drafts[key]


def draft_in(conversation_id: UUID | None) -> Draft | None:
    return _drafts.get(str(conversation_id))
