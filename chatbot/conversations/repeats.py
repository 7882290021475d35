"""A sender's key makes a message safe to send again."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from chatbot.conversations.models import Conversation
from chatbot.conversations.refusals import Cause, RefusedError
from contextmode.models import Message
from contextmode.models.statements import compiled

MAX_KEY = 255


def stored_before(
    conversation: Conversation, key: str, text: str, image: UUID | None = None
) -> int | None:
    """The number of the message that was stored under `key`."""
    if not key:
        return None
    for seq, stored_text, stored_image in _under(conversation.pk, key):
        if stored_image != image or (text.strip() and stored_text != text):
            raise RefusedError(Cause.KEY_REUSED, _("This key was used for another message."))
        return int(seq)
    return None


@compiled
def _under(session_id: UUID, key: str) -> QuerySet:
    # The second condition is that of the index on keys, which SQLite only then uses.
    same_key = Message.objects.filter(session=session_id, key=key).exclude(key="")
    return same_key.order_by().values_list("seq", "text", "image")
