"""The fifth step of a turn: storing the reply, if the claim is still ours."""

from dataclasses import asdict
from datetime import datetime

from django.utils import timezone

from chatbot.assistant.replying import Written
from chatbot.conversations import afterwards, ledger, live
from chatbot.conversations.attempts import Attempt
from chatbot.conversations.cards import cards_for, sources_for
from chatbot.conversations.editing import editing
from chatbot.conversations.models import Conversation, Reply
from chatbot.knowledge.listings import Purpose
from contextmode.core.messages import Source
from contextmode.models import Snapshot
from contextmode.services.transcript import Entry, append


def finish(attempt: Attempt, written: Written | None) -> bool:
    """Tells whether the customer has said more meanwhile, so that another reply is due."""
    claim = attempt.claim
    with editing(claim.conversation.pk) as conversation:
        ledger.record(conversation.pk, attempt.calls, claim.asked_seq)
        if written is None or conversation.claim != claim.token:
            return False
        _store(conversation, attempt, written)
        conversation.claim = None
        conversation.reply_due_at = timezone.now() if conversation.session.awaits_reply else None
        conversation.save(update_fields=["claim", "reply_due_at", "agent", "shown"])
        afterwards.schedule_if_due(conversation)
        live.announce(conversation)
    return conversation.answering


def _store(conversation: Conversation, attempt: Attempt, written: Written) -> None:
    claim, prepared = attempt.claim, attempt.prepared
    agent = prepared.agent if prepared else conversation.agent
    entry = Entry(Source.BOT, written.text, agent=agent, answers=claim.asked_seq)
    [message] = append(conversation.session, [entry])
    reply = Reply(
        message=message,
        conversation=conversation,
        from_seq=claim.context.current[0].seq,
        asked_seq=claim.asked_seq,
        first_word_ms=_milliseconds(claim.asked_at, attempt.draft.begun_at or message.created_at),
        latency_ms=_milliseconds(claim.asked_at, message.created_at),
        **{name: value for name, value in asdict(written).items() if name != "text"},
    )
    if prepared:
        briefing = prepared.briefing
        reply.cards, reply.sources = cards_for(briefing, written), sources_for(briefing, written)
        conversation.agent = agent
        if len(reply.cards) > 1 or (reply.cards and briefing.knowledge.purpose != Purpose.DETAIL):
            conversation.shown = [card["id"] for card in reply.cards]
        # The client adapts a request that the endpoint refuses, and the last one is what it got.
        Snapshot.objects.filter(pk=prepared.snapshot_id).update(
            reply=message, request=prepared.request
        )
    reply.save(force_insert=True)


def _milliseconds(start: datetime, end: datetime) -> int:
    return min(max(round((end - start).total_seconds() * 1000), 0), 2**31 - 1)
