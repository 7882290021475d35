"""Gathers what a summariser is given."""

from collections.abc import Sequence

from contextmode.core.folding import Fold
from contextmode.core.messages import Message
from contextmode.models import Session, Summary
from contextmode.services.configuration import current_configuration


def fold_of(
    session: Session, previous: Summary | None, messages: Sequence[Message], max_characters: int
) -> Fold:
    span = (messages[0].seq, messages[-1].seq) if messages else (0, 0)
    observed = session.observations.filter(seq__range=span, removal=False).order_by("seq", "pk")
    return Fold(
        previous=previous.text if previous else "",
        messages=messages,
        language=session.spoken_language,
        max_characters=max_characters,
        observations=[row.to_core() for row in observed],
        slots=current_configuration().rules.slots,
    )
