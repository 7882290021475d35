"""Runs an earlier turn again, without touching the chat."""

from dataclasses import dataclass, replace
from typing import Any

from asgiref.sync import async_to_sync

from chatbot.assistant.agents import persona_named
from chatbot.assistant.briefing import Occasion, brief
from chatbot.assistant.calls import Call
from chatbot.assistant.replying import Unwatched, Written, request_for, write_reply
from chatbot.conversations import ledger
from chatbot.conversations.cards import shown_before
from chatbot.conversations.models import Reply
from chatbot.conversations.preparing import knowledge_for
from chatbot.shop.models import current_shop
from contextmode.core.modes import Profile
from contextmode.core.receipt import Receipt
from contextmode.models import Snapshot
from contextmode.services.replays import context_again


@dataclass(frozen=True)
class Replayed:
    written: Written
    request: dict[str, Any]
    receipt: Receipt


def replay(reply: Reply, snapshot: Snapshot, profile: Profile, *, todays_rules: bool) -> Replayed:
    """Products and policies are always today's, since the catalogue keeps no history."""
    shop = current_shop()
    context = context_again(snapshot, reply.from_seq, profile, todays_rules=todays_rules)
    context = replace(context, now=context.now.astimezone(shop.zone))
    briefing = brief(
        context,
        persona_named(reply.message.agent),
        knowledge_for(context, shown_before(reply.conversation, reply.from_seq)),
        shop,
        Occasion(cap_reached=ledger.cap_reached()),
    )
    request = request_for(briefing)
    calls: list[Call] = []
    written = async_to_sync(write_reply)(briefing, request, Unwatched(), calls.append)
    # It is money spent, but not on this conversation.
    ledger.record(None, calls)
    return Replayed(written, request, briefing.prompt.receipt)
