"""What falls due with the passing of time alone."""

from datetime import timedelta

from chatbot.conversations import images
from contextmode.services import sessions

EVERY = timedelta(minutes=1)
# Enough for two million conversations a day.
BATCH = 1500


def keep_up() -> None:
    for session_id in list(sessions.idle_sessions().values_list("pk", flat=True)[:BATCH]):
        sessions.expire(session_id)
    images.delete_unsent()
