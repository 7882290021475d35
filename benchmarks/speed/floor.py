"""The least that a chat server can do: relay the model's stream, and write two rows."""

import json
import os
from collections.abc import AsyncIterator
from pathlib import Path

import django
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import connection, models
from openai import AsyncOpenAI

FOLDER = Path(os.environ["BENCHMARK_FOLDER"])
OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
}
settings.configure(
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": FOLDER / "db.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": OPTIONS,
        }
    }
)
django.setup()


class Line(models.Model):
    text = models.TextField()

    class Meta:
        app_label = "floor"

    def __str__(self) -> str:
        return self.text


with connection.schema_editor() as editor:
    editor.create_model(Line)

client = AsyncOpenAI()
store = database_sync_to_async(Line.objects.create)


class Relay(AsyncWebsocketConsumer):
    async def receive(self, text_data: str = "", bytes_data: None = None) -> None:
        frame, reply = json.loads(text_data), ""
        if frame["type"] == "send":
            await store(text=frame["text"])
            async for text in self.words(frame["text"]):
                reply += text
                await self.send(json.dumps({"type": "delta", "text": text}))
            await store(text=reply)
        messages = [{"source": "bot", "text": reply}] if reply else []
        await self.send(json.dumps({"type": "sync", "messages": messages}))

    async def words(self, text: str) -> AsyncIterator[str]:
        messages = [{"role": "user", "content": text}]
        stream = await client.chat.completions.create(model="chat", messages=messages, stream=True)
        async for chunk in stream:
            if chunk.choices and chunk.choices[0].delta.content:
                yield chunk.choices[0].delta.content


application = Relay.as_asgi()
