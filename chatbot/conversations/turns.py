"""The turn pipeline, from the claim to the stored reply. `accepting` comes before it."""

import asyncio
import logging
from uuid import UUID

from django.db import DatabaseError

from chatbot.assistant.replying import Responder, Written, write_reply
from chatbot.assistant.wording import wording
from chatbot.conversations import claims, images, live
from chatbot.conversations.attempts import Attempt
from chatbot.conversations.claims import Standing
from chatbot.conversations.finishing import finish
from chatbot.conversations.preparing import prepare
from chatbot.conversations.threads import in_database
from contextmode.services.sessions import SessionGoneError

logger = logging.getLogger(__name__)


async def take_turn(conversation_id: UUID) -> bool:
    """Answers what is unanswered, unless another is doing so. True if more is due already."""
    with live.watching(conversation_id) as watch:
        claim = await in_database(claims.take, conversation_id)
        if claim is None:
            return False
        with live.drafting(claim.conversation, claim.asked_seq) as draft:
            attempt = Attempt(claim, draft)
            written = await _under_lease(attempt, watch)
            return await in_database(finish, attempt, written)


async def _write(attempt: Attempt) -> Written:
    claim, record = attempt.claim, attempt.calls.append
    try:
        seen = [await images.look_at(each, claim.context.language, record) for each in claim.images]
        prepared = attempt.prepared = await in_database(prepare, claim, image_unseen=not all(seen))
        return await write_reply(prepared.briefing, prepared.request, attempt.draft, record)
    except (DatabaseError, SessionGoneError):
        raise
    except Exception:
        # Trying again would fail again, and leave the customer waiting for good.
        logger.exception("Could not write a reply in conversation %s.", claim.conversation.pk)
        apology = wording(claim.context.language)["reply"]["failure"]
        return Written(apology, Responder.BUILT_IN, failure="internal")


async def _under_lease(attempt: Attempt, watch: live.Watch) -> Written | None:
    """The reply, or as much as there was at Stop. None if the claim was lost."""
    if attempt.claim.stopped:
        return Written("", Responder.BUILT_IN, stopped=True)
    writing = asyncio.create_task(_write(attempt))
    writing.add_done_callback(lambda _: watch.wake())
    standing = Standing.OURS
    try:
        while standing is Standing.OURS:
            await watch.wait(claims.RENEW_AFTER.total_seconds())
            if writing.done():
                return writing.result()
            standing = await in_database(claims.renew, attempt.claim)
    except asyncio.CancelledError:
        await in_database(claims.release, attempt.claim)
        raise
    finally:
        writing.cancel()
        await asyncio.wait([writing])
    if standing is Standing.LOST:
        return None
    responder = Responder.MODEL if attempt.calls else Responder.BUILT_IN
    return Written(attempt.draft.text, responder, stopped=True)
