"""Stores what each model call used."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from chatbot.assistant.calls import Call
from chatbot.conversations.models import ModelCall


def record(conversation_id: UUID | None, calls: Sequence[Call], asked_seq: int = 0) -> None:
    ModelCall.objects.bulk_create(
        ModelCall(conversation_id=conversation_id, asked_seq=asked_seq, **asdict(call))
        for call in calls
    )
