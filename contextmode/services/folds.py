"""Gathers what a summariser is given."""

from contextmode.core.folding import Fold
from contextmode.core.messages import Message
from contextmode.core.withdrawal import withdrawals, without_withdrawn
from contextmode.models import Session, Summary
from contextmode.services.configuration import current_configuration


def fold_of(
    session: Session, previous: Summary | None, messages: list[Message], max_characters: int
) -> Fold:
    observations = [row.to_core() for row in session.observations.order_by("seq", "pk")]
    folded = {message.seq for message in messages}
    removed_at = {seen.slot: seen.seq for seen in observations if seen.withdraws}
    return Fold(
        previous=previous.text if previous else "",
        messages=without_withdrawn(messages, withdrawals(observations)),
        language=session.spoken_language,
        max_characters=max_characters,
        observations=[
            seen
            for seen in observations
            if seen.seq in folded and not seen.removal and seen.seq > removed_at.get(seen.slot, 0)
        ],
        slots=current_configuration().rules.slots,
    )
