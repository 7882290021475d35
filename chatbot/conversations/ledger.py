"""Stores what each model call used, and holds the day's spending against the shop's cap."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from chatbot.assistant.calls import Call
from chatbot.conversations import metrics
from chatbot.conversations.models import ModelCall, Spending
from chatbot.shop.models import current_shop
from contextmode.models.statements import compiled


def record(conversation_id: UUID | None, calls: Sequence[Call], asked_seq: int = 0) -> None:
    if not calls:
        return
    shop = current_shop()
    ModelCall.objects.bulk_create(
        ModelCall(conversation_id=conversation_id, asked_seq=asked_seq, **asdict(call))
        for call in calls
    )
    for call in calls:
        metrics.count_call(call)
    costs = (shop.cost_of(call.model, call.prompt_tokens, call.completion_tokens) for call in calls)
    if cost := sum(filter(None, costs)):
        today = Spending.objects.filter(day=_today())
        if not today.update(amount=F("amount") + cost):
            Spending.objects.bulk_create([Spending(day=_today())], ignore_conflicts=True)
            today.update(amount=F("amount") + cost)


def spent_today() -> Decimal:
    return sum((amount for [amount] in _spent_on(_today().isoformat())), Decimal())


@compiled
def _spent_on(day: str) -> QuerySet:
    return Spending.objects.filter(day=day).values_list("amount")


def cap_reached() -> bool:
    cap = current_shop().daily_cap
    return cap is not None and spent_today() >= cap


def _today() -> date:
    return timezone.localdate(timezone=current_shop().zone)
