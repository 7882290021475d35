"""Waits for the reply to one message, whichever process writes it."""

from uuid import UUID

from chatbot.conversations import live
from chatbot.conversations.models import Conversation, Reply
from chatbot.conversations.threads import in_database
from contextmode.services.sessions import SessionGoneError

# In case word of the reply is lost on its way from another process.
LOOK_AGAIN_SECONDS = 2


async def reply_to(conversation_id: UUID, seq: int) -> Reply | None:
    """None where the message is for staff to answer."""
    with live.watching(conversation_id) as watch:
        while not await in_database(_settled, conversation_id, seq):
            await watch.wait(LOOK_AGAIN_SECONDS)
    replies = Reply.objects.filter(conversation=conversation_id, from_seq__lte=seq)
    latest = await in_database(replies.select_related("message").order_by("from_seq").last)
    return latest if latest and latest.asked_seq >= seq else None


def _settled(conversation_id: UUID, seq: int) -> bool:
    row = Conversation.objects.filter(pk=conversation_id)
    for due_at, answered_seq in row.values_list("reply_due_at", "session__answered_seq"):
        return due_at is None or answered_seq >= seq
    raise SessionGoneError(conversation_id)
