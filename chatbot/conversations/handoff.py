"""A customer asks for a person; one of the staff claims the chat, replies, and hands it back."""

from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from chatbot.assistant.wording import wording
from chatbot.conversations import afterwards, alerts, claims, live
from chatbot.conversations.editing import editing
from chatbot.conversations.models import Conversation, Presence
from chatbot.conversations.refusals import Cause, RefusedError
from chatbot.conversations.repeats import stored_before
from chatbot.conversations.texts import storable
from chatbot.shop.models import current_shop
from contextmode.core.messages import Source
from contextmode.models.statements import update
from contextmode.services.transcript import Entry, append

# A browser lets a hidden tab ask for news only once a minute.
PRESENT_FOR = timedelta(seconds=90)
# A chat goes back to the bot once its holder has had no console open for this long.
ABSENT_AFTER = timedelta(minutes=5)


def note_presence(user: User) -> None:
    Presence.objects.bulk_create(
        [Presence(user=user, seen_at=timezone.now())],
        update_conflicts=True,
        unique_fields=["user"],
        update_fields=["seen_at"],
    )


def request(conversation: Conversation, seq: int) -> None:
    """Call this while `editing`. The bot goes on answering until somebody claims the chat."""
    now = timezone.now()
    present = Presence.objects.filter(seen_at__gte=now - PRESENT_FOR)
    if conversation.waiting_since is None:
        conversation.waiting_since = now
        alerts.raise_for(conversation)
    conversation.handoff_seq = seq
    conversation.unattended = not (current_shop().is_open(now) and present.exists())
    update(conversation, "waiting_since", "handoff_seq", "unattended")


def claim(conversation_id: UUID, user: User) -> None:
    """Silences the bot, even in mid-reply."""
    with editing(conversation_id) as conversation:
        if conversation.holder_id == user.pk:
            return
        if conversation.holder:
            detail = _("%(name)s has already taken this chat.") % {"name": conversation.holder}
            raise RefusedError(Cause.HELD, detail)
        note_presence(user)
        conversation.holder, conversation.waiting_since = user, None
        conversation.offered_person = False
        update(conversation, "holder", "waiting_since", "offered_person")
        claims.revoke(conversation)
        _notice(conversation, "joined")


def reply(conversation_id: UUID, user: User, text: str, key: str = "") -> None:
    text = storable(text)
    if not text.strip():
        raise RefusedError(Cause.EMPTY, _("The message is empty."))
    with editing(conversation_id) as conversation:
        _require_holder(conversation, user)
        if not stored_before(conversation, key, text):
            append(conversation.session, [Entry(Source.STAFF, text, key=key)])
            afterwards.schedule_if_due(conversation)
            live.announce(conversation)


def hand_back(conversation_id: UUID, user: User) -> None:
    with editing(conversation_id) as conversation:
        _require_holder(conversation, user)
        _release(conversation)


def dismiss(conversation_id: UUID) -> None:
    """Takes a chat off the waiting list, once the customer has been rung back, say."""
    with editing(conversation_id) as conversation:
        conversation.waiting_since = None
        update(conversation, "waiting_since")
        live.announce(conversation)


def release_abandoned() -> None:
    """No customer is left talking to somebody who has gone home."""
    absent = Conversation.objects.filter(
        holder__presence__seen_at__lt=timezone.now() - ABSENT_AFTER
    )
    for conversation_id, holder_id in list(absent.values_list("pk", "holder")):
        with editing(conversation_id) as conversation:
            if conversation.holder_id == holder_id:
                _release(conversation)


def _require_holder(conversation: Conversation, user: User) -> None:
    if conversation.holder_id != user.pk:
        raise RefusedError(Cause.HELD, _("You do not hold this chat. Take it over first."))


def _release(conversation: Conversation) -> None:
    conversation.holder = None
    # The sweeper of any web process takes the reply up.
    conversation.reply_due_at = timezone.now() if conversation.session.awaits_reply else None
    update(conversation, "holder", "reply_due_at")
    _notice(conversation, "left")


def _notice(conversation: Conversation, name: str) -> None:
    session = conversation.session
    append(session, [Entry(Source.SYSTEM, wording(session.spoken_language)["notice"][name])])
    live.announce(conversation)
