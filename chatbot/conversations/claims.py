"""The second step of a turn: the right to answer, held under a lease."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from uuid import UUID, uuid4

from django.db.models import QuerySet
from django.utils import timezone

from chatbot.conversations.editing import editing
from chatbot.conversations.models import Conversation, Image
from contextmode.core.context import Context
from contextmode.models.statements import compiled, update
from contextmode.services.contexts import load_context

LEASE = timedelta(seconds=15)
RENEW_AFTER = LEASE / 3


class Standing(Enum):
    OURS = auto()
    # Still ours, and the customer has pressed Stop.
    STOPPED = auto()
    # Staff took over, the chat was erased, or the lease ran out and another process has it.
    LOST = auto()


@dataclass(frozen=True)
class Claim:
    token: UUID
    # The row and the context as they were when claimed.
    conversation: Conversation
    context: Context
    # Those of the claimed messages' images that no model has described.
    images: list[UUID]

    @property
    def asked_seq(self) -> int:
        return self.context.current[-1].seq

    @property
    def asked_at(self) -> datetime:
        return self.conversation.session.last_message_at

    @property
    def stopped(self) -> bool:
        return self.conversation.stop_seq >= self.asked_seq


def take(conversation_id: UUID) -> Claim | None:
    """Claims every unanswered message, so that a burst gets one reply."""
    with editing(conversation_id) as conversation:
        now, session = timezone.now(), conversation.session
        if conversation.reply_due_at is None or (
            conversation.claim and conversation.reply_due_at > now
        ):
            return None
        if conversation.holder_id or not session.awaits_reply:
            revoke(conversation)
            return None
        token = uuid4()
        conversation.claim, conversation.reply_due_at = token, now + LEASE
        update(conversation, "claim", "reply_due_at")
        images = [pk for [pk] in _undescribed(session.pk, session.answered_seq)]
        return Claim(token, conversation, load_context(session), images)


@compiled
def _undescribed(session_id: UUID, after_seq: int) -> QuerySet:
    sent = Image.objects.filter(message__session=session_id, message__seq__gt=after_seq)
    return sent.filter(described=False).values_list("pk")


def renew(claim: Claim) -> Standing:
    ours = Conversation.objects.filter(pk=claim.conversation.pk, claim=claim.token)
    if not ours.update(reply_due_at=timezone.now() + LEASE):
        return Standing.LOST
    stopped = ours.filter(stop_seq__gte=claim.asked_seq).exists()
    return Standing.STOPPED if stopped else Standing.OURS


def release(claim: Claim) -> None:
    """Leaves the reply to another process, at once."""
    ours = Conversation.objects.filter(pk=claim.conversation.pk, claim=claim.token)
    ours.update(claim=None, reply_due_at=timezone.now())


def revoke(conversation: Conversation) -> None:
    """No reply is due any more, and one being written will not be stored. Call while `editing`."""
    conversation.claim = conversation.reply_due_at = None
    update(conversation, "claim", "reply_due_at")
