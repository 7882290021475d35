"""Reads a conversation together with its session, as every step of a turn does."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from chatbot.conversations.models import Conversation
from contextmode.models import Session
from contextmode.models.statements import columns, compiled, instance
from contextmode.services.sessions import SessionGoneError

_OWN, _SESSIONS = columns(Conversation), columns(Session, through="session__")


def with_id(conversation_id: UUID) -> Conversation:
    if conversation := _first(_with_id(conversation_id)):
        return conversation
    raise SessionGoneError(conversation_id)


def open_to(visitor_key: str) -> Conversation | None:
    return _first(_open_to(visitor_key))


@compiled
def _with_id(conversation_id: UUID) -> QuerySet:
    return Conversation.objects.filter(pk=conversation_id).values_list(*_OWN, *_SESSIONS)


@compiled
def _open_to(visitor: str) -> QuerySet:
    return Conversation.objects.filter(visitor=visitor, closed=False).values_list(*_OWN, *_SESSIONS)


def _first(rows: list[Any]) -> Conversation | None:
    for row in rows:
        conversation = instance(Conversation, row[: len(_OWN)])
        conversation.session = instance(Session, row[len(_OWN) :])
        return conversation
    return None
