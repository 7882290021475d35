"""The third step of a turn: from the claimed context to a stored request."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import Any

from django.conf import settings
from django.db import transaction

from chatbot.assistant.agents import choose_persona
from chatbot.assistant.briefing import Briefing, Occasion, brief
from chatbot.assistant.replying import request_for
from chatbot.conversations import focus, ledger
from chatbot.conversations.claims import Claim
from chatbot.conversations.profiles import profile_for
from chatbot.knowledge.listings import Budget, Knowledge, Purpose
from chatbot.knowledge.retrieval import look_up
from chatbot.shop.models import current_shop
from contextmode.core.context import Context
from contextmode.core.messages import Source
from contextmode.core.modes import Mode
from contextmode.models import Snapshot
from contextmode.services.contexts import store_snapshot, with_latest_facts
from contextmode.services.sessions import lock

logger = logging.getLogger("chatbot.prompts")

AMOUNT_SLOT = "amount"


@dataclass(frozen=True)
class Prepared:
    agent: str
    briefing: Briefing
    request: dict[str, Any]
    snapshot: Snapshot


def prepare(claim: Claim, *, image_unseen: bool = False) -> Prepared:
    conversation, session = claim.conversation, claim.conversation.session
    # Search may ask an endpoint for an embedding, so it stays outside the transaction.
    knowledge = knowledge_for(claim.context, conversation.shown)
    names_product = knowledge.purpose is not Purpose.BACKGROUND
    persona = choose_persona(
        claim.context.question, conversation.agent, names_product=names_product
    )
    shop = current_shop()
    context = replace(
        claim.context,
        profile=profile_for(session, persona),
        now=claim.context.now.astimezone(shop.zone),
    )
    occasion = Occasion(
        image_unseen=image_unseen,
        handoff=conversation.handoff,
        person_asked_for=conversation.handoff_seq >= context.current[0].seq,
        cap_reached=ledger.cap_reached(),
    )
    with transaction.atomic():
        lock(session.pk)
        if focus.follow_talk(conversation, context, knowledge) or claim.images:
            context = with_latest_facts(context, session)
        briefing = brief(context, persona, knowledge, shop, occasion)
        request = request_for(briefing)
        snapshot = store_snapshot(session, briefing.prompt, request)
    if settings.CHATBOT_LOG_PROMPTS:
        logger.info("Prompt in %s: %s", session.pk, json.dumps(request, ensure_ascii=False))
    return Prepared(persona.name, briefing, request, snapshot)


def knowledge_for(context: Context, shown: Sequence[int] = ()) -> Knowledge:
    earlier = (each.text for each in reversed(context.history) if each.source == Source.CUSTOMER)
    return look_up(
        context.question,
        language=context.language,
        discussed=_discussed(context),
        shown=shown,
        pending_question=next(earlier, ""),
        budget=_budget(context),
    )


def _discussed(context: Context) -> list[str]:
    fact, profile = context.fact(focus.PRODUCT_SLOT), context.profile
    # A profile that promises a window only does not remember products beyond it either.
    since = context.current[0].turn - profile.window_turns if profile.mode is Mode.WINDOW else 0
    named = (*fact.superseded, fact.evidence) if fact else ()
    return [seen.value for seen in named if seen.turn >= since]


def _budget(context: Context) -> Budget | None:
    fact = context.fact(AMOUNT_SLOT)
    if fact is None:
        return None
    fields = fact.evidence.fields
    try:
        figures = [Decimal(figure) for figure in fact.value.split("-")]
    except InvalidOperation:
        # Staff and operators' own rules can put any words into a slot.
        return None
    if not all(figure.is_finite() for figure in figures):
        return None
    low = figures[0] if len(figures) > 1 or fields.get("bound") == "min" else None
    high = figures[-1] if len(figures) > 1 or low is None else None
    return Budget(low, high, fields.get("currency", ""))
