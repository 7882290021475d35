"""Replies that this process is writing. They go straight to its sockets, a few words at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from chatbot.conversations.models import Conversation
from chatbot.conversations.runtime import events

_streams: dict[UUID, "ReplyStream"] = {}


class ReplyStream:
    """A reply as far as the customer may see it."""

    def __init__(self, conversation: Conversation, asked_seq: int) -> None:
        self.asked_seq = asked_seq
        self.text = ""
        self.looking = False
        self.begun_at: datetime | None = None
        self._visitor = conversation.visitor

    def write(self, text: str) -> None:
        if not text:
            return
        self.text, self.looking = self.text + text, False
        self.begun_at = self.begun_at or timezone.now()
        events.wake(self._visitor)

    def clear(self) -> None:
        self.text = ""
        events.wake(self._visitor)

    def show_looking(self) -> None:
        self.looking = True
        events.wake(self._visitor)


@contextmanager
def streaming(conversation: Conversation, asked_seq: int) -> Iterator[ReplyStream]:
    stream = _streams[conversation.pk] = ReplyStream(conversation, asked_seq)
    try:
        yield stream
    finally:
        if _streams.get(conversation.pk) is stream:
            del _streams[conversation.pk]


def stream_in(conversation_id: UUID | None) -> ReplyStream | None:
    return _streams.get(conversation_id) if conversation_id else None
