"""Reads the facts that stand, and records what was found or corrected."""

from collections.abc import Mapping

from django.utils import timezone

from contextmode.core.extraction.findings import Finding
from contextmode.core.facts import Fact, Origin, standing_facts
from contextmode.core.slots import Lifetime, Slot
from contextmode.models import Message, Observation, Session
from contextmode.services.configuration import current_configuration

MAX_CARRIED_OBSERVATIONS = 200


def facts_of(
    session: Session, slots: Mapping[str, Slot] | None = None, *, turn: int | None = None
) -> tuple[Fact, ...]:
    """The facts that stand, with the lasting ones from the same customer's other sessions.

    A fact that lasts for a turn counts if it was given at `turn` or later: by default, the last.
    """
    if slots is None:
        slots = current_configuration().rules.slots
    observations = [row.to_core() for row in session.observations.all()]
    if session.customer:
        lasting = [slot.name for slot in slots.values() if slot.lifetime is Lifetime.CUSTOMER]
        elsewhere = (
            Observation.objects.filter(session__customer=session.customer, slot__in=lasting)
            .exclude(session=session)
            .order_by("-said_at", "-pk")
        )
        observations += [row.to_core(carried=True) for row in elsewhere[:MAX_CARRIED_OBSERVATIONS]]
    return standing_facts(observations, slots, turn=session.turns if turn is None else turn)


def observation_of(finding: Finding, message: Message, origin: Origin = Origin.RULE) -> Observation:
    """An unsaved observation, dated by its message however late it is made."""
    return Observation(
        session_id=message.session_id,
        slot=finding.slot,
        value=finding.value,
        fields=dict(finding.fields),
        text=finding.text,
        seq=message.seq,
        turn=message.turn,
        start=finding.start,
        end=finding.end,
        said_at=message.created_at,
        origin=origin,
        rule=finding.rule,
        rule_version=finding.rule_version,
    )


def correct_fact(session: Session, fact: Fact, value: str, *, author: str) -> None:
    """Puts `value` in place of `fact`, in a session that the caller is `writing`."""
    if fact.slot.several:
        remove_fact(session, fact, author=author)
    _edit(session, fact, value, author, removal=False)


def remove_fact(session: Session, fact: Fact, *, author: str) -> None:
    _edit(session, fact, fact.value, author, removal=True)


def _edit(session: Session, fact: Fact, value: str, author: str, *, removal: bool) -> None:
    session.observations.create(
        slot=fact.slot.name,
        value=value,
        removal=removal,
        seq=session.last_seq,
        turn=session.turns,
        said_at=max(timezone.now(), session.last_message_at),
        origin=Origin.EDIT,
        author=author,
        corrects_id=fact.evidence.id,
    )
