"""The fifth step of a turn: storing the reply, if the claim is still ours."""

import logging
from dataclasses import asdict
from datetime import datetime

from django.utils import timezone

from chatbot.assistant.calibration import token_ratio
from chatbot.assistant.people import offers_person
from chatbot.assistant.replying import Written
from chatbot.conversations import afterwards, ledger, live, metrics
from chatbot.conversations.attempts import Attempt
from chatbot.conversations.cards import cards_for, sources_for
from chatbot.conversations.editing import editing
from chatbot.conversations.models import Conversation, Reply
from chatbot.knowledge.listings import Purpose
from contextmode.core.assembly import Prompt
from contextmode.core.messages import Source
from contextmode.core.receipt import Place, Reason
from contextmode.models.statements import update
from contextmode.services.transcript import Entry, append

logger = logging.getLogger(__name__)

_LOGGED = ("conversation_id", "responder", "failure", "guard_kind", "prompt_tokens", "latency_ms")
_FROM_HISTORY = ("summary", "facts", "recalled", "turns", "current")
_CHANGED = (
    *("claim", "reply_due_at", "agent", "shown", "offered_person"),
    *("unanswered", "guarded", "model_failed"),
)


def finish(attempt: Attempt, written: Written | None) -> bool:
    """Tells whether the customer has said more meanwhile, so that another reply is due."""
    claim = attempt.claim
    with editing(claim.conversation.pk) as conversation:
        ledger.record(conversation.pk, attempt.calls, claim.asked_seq)
        if written is None or conversation.claim != claim.token:
            return False
        reply = _store(conversation, attempt, written)
        _carry_over(conversation, reply, written)
        conversation.claim = None
        conversation.reply_due_at = timezone.now() if conversation.session.awaits_reply else None
        update(conversation, *_CHANGED)
        afterwards.schedule_if_due(conversation)
        live.announce(conversation)
    metrics.count_reply(reply)
    logged = {name: getattr(reply, name) for name in _LOGGED}
    logger.info("Replied in %s.", conversation.pk, extra=logged)
    return conversation.answering


def _store(conversation: Conversation, attempt: Attempt, written: Written) -> Reply:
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
        _measure(reply, briefing.prompt, claim.conversation.session.tokens)
        conversation.agent = agent
        if len(reply.cards) > 1 or (reply.cards and briefing.knowledge.purpose != Purpose.DETAIL):
            conversation.shown = [card["id"] for card in reply.cards]
        # The client adapts a request that the endpoint refuses, and the last one is what it got.
        prepared.snapshot.reply, prepared.snapshot.request = message, prepared.request
        update(prepared.snapshot, "reply", "request")
    reply.save(force_insert=True)
    return reply


def _measure(reply: Reply, prompt: Prompt, history_tokens: int) -> None:
    receipt, sections = prompt.receipt, prompt.receipt.tokens_by_section
    spoken = [span for span in receipt.messages if span.reason is not Reason.NOT_SPOKEN]
    beside_history = receipt.prompt_tokens - sum(sections.get(name, 0) for name in _FROM_HISTORY)
    reply.profile, reply.prompt_tokens = receipt.profile, receipt.prompt_tokens
    reply.full_tokens = beside_history + round(history_tokens * token_ratio(prompt.language))
    reply.history_turns = sum(message.source == Source.CUSTOMER for message in prompt.earlier)
    reply.trimmed = any(span.place is not Place.VERBATIM for span in spoken)


def _carry_over(conversation: Conversation, reply: Reply, written: Written) -> None:
    conversation.offered_person = offers_person(written.text)
    conversation.unanswered |= reply.unanswered
    conversation.guarded |= bool(reply.guard_kind)
    conversation.model_failed |= bool(reply.failure)


def _milliseconds(start: datetime, end: datetime) -> int:
    return min(max(round((end - start).total_seconds() * 1000), 0), 2**31 - 1)
