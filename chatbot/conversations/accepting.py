"""The first step of a turn: storing what the customer said, once."""

from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from chatbot.conversations import images, live
from chatbot.conversations.editing import editing
from chatbot.conversations.models import Conversation
from chatbot.conversations.refusals import Cause, RefusedError
from chatbot.conversations.texts import checked
from contextmode.core.messages import Source
from contextmode.services.reading import Reader
from contextmode.services.transcript import Entry, append

MAX_KEY = 255


@dataclass(frozen=True)
class Sent:
    text: str
    # Chosen by the sender, to make sending again safe.
    key: str = ""
    image: UUID | None = None

    def __post_init__(self) -> None:
        checked(self.key, MAX_KEY)
        if not (checked(self.text).strip() or self.image):
            raise RefusedError(Cause.EMPTY, _("The message is empty."))


@dataclass(frozen=True)
class Accepted:
    conversation_id: UUID
    seq: int
    # Nobody is at work on a reply yet, so the caller starts one.
    starts_reply: bool


def accept(conversation_id: UUID, sent: Sent) -> Accepted:
    reader = Reader.as_configured()
    with editing(conversation_id) as conversation:
        if seq := _stored_before(conversation, sent):
            return Accepted(conversation_id, seq, starts_reply=False)
        session = conversation.session
        text = sent.text if sent.text.strip() else images.PLACEHOLDERS[session.spoken_language]
        entry = Entry(Source.CUSTOMER, text, key=sent.key)
        [message] = append(session, [entry], reader, hunches=bool(settings.CHATBOT_HELPER_MODEL))
        if sent.image:
            images.attach(sent.image, conversation.visitor, message)
        starts_reply = not (conversation.answering or conversation.holder_id)
        if starts_reply:
            conversation.reply_due_at = timezone.now()
            conversation.save(update_fields=["reply_due_at"])
        live.announce(conversation)
    return Accepted(conversation_id, message.seq, starts_reply)


def _stored_before(conversation: Conversation, sent: Sent) -> int | None:
    # The second condition is that of the index on keys, which SQLite only then uses.
    same_key = conversation.session.messages.filter(key=sent.key).exclude(key="")
    for seq, text, image in same_key.values_list("seq", "text", "image") if sent.key else ():
        if image != sent.image or (sent.text.strip() and text != sent.text):
            raise RefusedError(Cause.KEY_REUSED, _("This key was used for another message."))
        return seq
    return None


def stop(conversation_id: UUID) -> None:
    """Ends the reply where it is, whichever process is writing it."""
    with editing(conversation_id) as conversation:
        conversation.stop_seq = conversation.session.asked_seq
        conversation.save(update_fields=["stop_seq"])
        live.announce(conversation)
