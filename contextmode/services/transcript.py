"""Appends messages to a session, with what the rules find in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone

from contextmode.core.extraction.findings import Extraction
from contextmode.core.hunches import missed_slots
from contextmode.core.language import detect_language
from contextmode.core.messages import Source
from contextmode.core.tokens import MESSAGE_OVERHEAD, estimate_tokens
from contextmode.models import Conflict, Hunch, Message, Observation, Session
from contextmode.models.statements import update
from contextmode.services.facts import observations_in
from contextmode.services.reading import Reader

_ADVANCED = (
    *("last_seq", "turns", "tokens", "asked_seq", "answered_seq"),
    *("language", "last_message_at", "expired_at"),
)


@dataclass(frozen=True)
class Entry:
    source: Source
    text: str
    key: str = ""
    agent: str = ""
    # The last of the customer's messages that this one answers. By default a reply answers all.
    answers: int | None = None


def append(
    session: Session,
    entries: Sequence[Entry],
    reader: Reader | None = None,
    *,
    hunches: bool = False,
) -> list[Message]:
    """Stores `entries` in a session that the caller is `writing`.

    With `hunches`, a message that seems to hold a fact that the rules missed is marked for
    `extract_missed`. A host passes a `reader` to keep its preparation out of the transaction.
    """
    messages = Message.objects.bulk_create([_next_message(session, entry) for entry in entries])
    update(session, *_ADVANCED)
    if any(entry.source == Source.CUSTOMER for entry in entries):
        _read(session, messages, reader or Reader.as_configured(), hunches=hunches)
    return messages


def _next_message(session: Session, entry: Entry) -> Message:
    session.last_seq += 1
    # Facts are ordered by this time, so it never runs backwards between processes.
    session.last_message_at = max(timezone.now(), session.last_message_at)
    session.expired_at = None
    if entry.source != Source.SYSTEM:
        session.tokens += estimate_tokens(entry.text) + MESSAGE_OVERHEAD
    if entry.source == Source.CUSTOMER:
        session.turns += 1
        session.asked_seq = session.last_seq
        session.language = detect_language(entry.text, session.spoken_language)
    elif entry.source != Source.SYSTEM:
        session.answered_seq = entry.answers or session.asked_seq
    return Message(
        session=session,
        seq=session.last_seq,
        turn=session.turns,
        source=entry.source,
        text=entry.text,
        agent=entry.agent,
        key=entry.key,
        created_at=session.last_message_at,
    )


def _read(session: Session, messages: list[Message], reader: Reader, *, hunches: bool) -> None:
    reader.resume(session, messages[0].seq)
    observations, conflicts, marked = [], [], []
    for message in messages:
        previous = reader.previous
        found = reader.read(message.source, message.text, message.created_at)
        observations += observations_in(found, message)
        conflicts += _conflicts(found, message)
        if hunches and message.source == Source.CUSTOMER:
            filled = {finding.slot for finding in found.findings}
            if missed := missed_slots(message.text, previous, filled, reader.rules.slots.values()):
                names = [slot.name for slot in missed]
                marked.append(Hunch(message=message, session=session, slots=names))
    Observation.objects.bulk_create(observations)
    Conflict.objects.bulk_create(conflicts)
    Hunch.objects.bulk_create(marked)


def _conflicts(found: Extraction, message: Message) -> list[Conflict]:
    return [
        Conflict(
            message=message,
            text=conflict.loser.text,
            winner_slot=conflict.winner.slot,
            winner_rule=conflict.winner.rule,
            loser_slot=conflict.loser.slot,
            loser_rule=conflict.loser.rule,
            loser_value=conflict.loser.value,
        )
        for conflict in found.conflicts
    ]
