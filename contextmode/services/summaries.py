"""The summary pipeline. The host decides when and where it runs; no reply waits for it."""

from uuid import UUID

from contextmode.core.extractive import extractive_summary
from contextmode.core.folding import Summariser, clip, is_due, plan_fold
from contextmode.core.modes import Profile
from contextmode.models import Session, Summary
from contextmode.services.configuration import current_configuration
from contextmode.services.folds import fold_of
from contextmode.services.sessions import SessionGoneError, writing


def summary_due(session: Session, profile: Profile) -> bool:
    if not is_due(session.turns, profile):
        return False
    latest = session.summaries.last()
    answered = session.messages.filter(seq=session.answered_seq).values_list("turn", flat=True)
    return is_due((answered.first() or 0) - (latest.through_turn if latest else 0), profile)


def summarise(
    session_id: UUID, summariser: Summariser = extractive_summary, profile: Profile | None = None
) -> Summary | None:
    """Writes the next summary if one is due. If `summariser` raises, the old one stands."""
    session = Session.objects.filter(pk=session_id).first()
    if session is None:
        raise SessionGoneError(session_id)
    profile = profile or current_configuration().profile(session.profile_id)
    previous = session.summaries.last()
    from_seq = previous.through_seq + 1 if previous else 1
    unsummarised = [message.to_core() for message in session.messages.filter(seq__gte=from_seq)]
    messages = plan_fold(unsummarised, session.answered_seq, profile)
    if not messages:
        return None

    draft = summariser(fold_of(session, previous, messages, profile.summary_characters))
    text = clip(draft.text, profile.summary_characters)
    if not text:
        raise ValueError(f"The summariser {draft.author!r} returned no text.")

    with writing(session_id) as session:
        if session.summaries.last() != previous:
            return None
        return session.summaries.create(
            from_seq=from_seq,
            through_seq=messages[-1].seq,
            through_turn=messages[-1].turn,
            text=text,
            author=draft.author,
        )
