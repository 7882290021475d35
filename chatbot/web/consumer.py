"""The customer's socket. docs/socket.md describes its frames."""

import asyncio
import json
import logging
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error as DatabaseError
from django.utils import translation
from django.utils.translation import gettext as _

from chatbot.conversations import accepting, opening
from chatbot.conversations.identity import Visitor
from chatbot.conversations.refusals import Cause, RefusedError
from chatbot.conversations.runner import runner
from chatbot.conversations.threads import in_database
from chatbot.web import frames
from chatbot.web.feed import Feed
from chatbot.web.origins import comes_from_our_page
from chatbot.web.pages import LOCALES
from contextmode.core.language import Language
from contextmode.services.sessions import SessionGoneError

logger = logging.getLogger(__name__)

# The page reconnects, and sends again what was not acknowledged.
TRY_AGAIN_LATER = 4013


class ChatConsumer(AsyncWebsocketConsumer):
    visitor: Visitor | None = None
    language: Language = "en"
    feeding: asyncio.Task[None] | None = None

    async def __call__(self, *asgi: Any) -> None:
        try:
            await super().__call__(*asgi)
        finally:
            if self.feeding:
                self.feeding.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first wait for Django's shared thread, where we keep no connection.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        if comes_from_our_page(self.scope):
            await self.accept()
        else:
            await self.close()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        fields: dict[str, Any] = {}
        try:
            with translation.override(LOCALES[self.language]):
                fields = frames.decode(text_data)
                await self.handle(frames.validate(fields))
        except RefusedError as refusal:
            await self.refuse(refusal, fields.get("key"))
        except (DatabaseError, SessionGoneError) as error:
            logger.warning("A socket is asked to come back: %s", type(error).__name__)
            await self.close(TRY_AGAIN_LATER)

    async def handle(self, frame: frames.Frame) -> None:
        if frame.type == "ping":
            await self.send_frame({"type": "pong"})
        elif isinstance(frame, frames.Hello) and self.visitor is None:
            self.visitor, self.language = Visitor.holding(frame.token), frame.language
            feed = Feed(self.visitor, (frame.conversation, frame.after), self.send_frame)
            self.feeding = asyncio.create_task(self.feed(feed))
        elif isinstance(frame, frames.Hello) or self.visitor is None:
            raise RefusedError(Cause.INVALID, _("A socket starts with one “hello” frame."))
        elif isinstance(frame, frames.Send):
            await self.submit(self.visitor, frame)
        elif frame.type == "new":
            await in_database(opening.close_chat, self.visitor)
        elif chat := await in_database(opening.current_chat, self.visitor):
            await in_database(accepting.stop, chat.pk)

    async def submit(self, visitor: Visitor, frame: frames.Send) -> None:
        sent = accepting.Sent(frame.text, frame.key, frame.image)
        chat = await in_database(opening.current_or_new_chat, visitor, self.language)
        accepted = await runner.submit(chat.pk, sent)
        await self.send_frame({"type": "ack", "key": frame.key, "seq": accepted.seq})

    async def feed(self, feed: Feed) -> None:
        try:
            await feed.run()
        except Exception:
            logger.exception("A socket could not be kept up to date, and is asked to come back.")
            await self.close(TRY_AGAIN_LATER)

    async def refuse(self, refusal: RefusedError, key: object) -> None:
        frame = {"type": "error", "code": refusal.cause, "detail": refusal.detail}
        if isinstance(key, str) and key.isprintable() and len(key) <= frames.MAX_KEY:
            frame["key"] = key
        await self.send_frame(frame)

    async def send_frame(self, frame: dict[str, Any]) -> None:
        await self.send(json.dumps(frame, ensure_ascii=False))
