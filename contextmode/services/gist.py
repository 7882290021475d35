"""One line on a chat, for the same customer's next one."""

from contextmode.core.extractive import extractive_summary
from contextmode.models import Session
from contextmode.services.folds import fold_of

GIST_CHARACTERS = 200
GIST_MESSAGES = 60


def gist_of(session: Session) -> str:
    summary = session.summaries.last()
    after = max(summary.through_seq if summary else 0, session.last_seq - GIST_MESSAGES)
    messages = [message.to_core() for message in session.messages.filter(seq__gt=after)]
    return extractive_summary(fold_of(session, summary, messages, GIST_CHARACTERS)).text
