"""Reads an answer as JSON objects, whether it is a stream of events or one body."""

import asyncio
import importlib
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from types import ModuleType
from typing import Any

from chatbot.llm.endpoints import Endpoint
from chatbot.llm.errors import ModelError, refusal
from chatbot.llm.receiver import Receiver

# These are never held back. The first word may follow a filter's verdict and the role.
PROMPT_EVENTS = 3
RETRY_PAUSE = 0.25
PASSING_FAULTS = {"rate_limit", "server", "unreachable"}

_connection: ModuleType | None = None


async def load_client() -> ModuleType:
    """Importing `openai` takes a second, which neither every command nor the loop should pay."""
    global _connection
    if _connection is None:
        _connection = await asyncio.to_thread(importlib.import_module, "chatbot.llm.connection")
    return _connection


async def batches(
    endpoint: Endpoint, path: str, body: dict[str, Any], interval: float = 0
) -> AsyncGenerator[list[dict[str, Any]], None]:
    """The objects that arrive together, or after the first few, within `interval` seconds.

    It goes by what arrives, since endpoints ignore `stream` and mislabel their content.
    """
    count, line, other_lines = 0, bytearray(), bytearray()
    streamed = False
    async with aclosing(Receiver((await load_client()).post(endpoint, path, body))) as answer:
        while data := await answer.take(wait=interval if count >= PROMPT_EVENTS else 0):
            events = []
            for part in data.splitlines(keepends=True):
                line += part
                if not part.endswith((b"\n", b"\r")):
                    continue
                if line.startswith(b"data:"):
                    streamed = True
                    if (event := line[5:].strip()) and event != b"[DONE]":
                        events.append(event)
                elif not line.startswith(b":"):
                    other_lines += line
                line.clear()
            batch, count = [], count + len(events)
            try:
                for event in events:
                    batch.append(_parse(event))
            finally:
                # What came before a failure was written, and is billed.
                yield batch
    if line.startswith(b"data:") and line.endswith(b"}"):
        yield [_parse(line[5:])]
    elif not streamed:
        yield [_parse(other_lines + line)]


def _parse(data: bytearray) -> dict[str, Any]:
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError):
        kinds = {b"<": "html", b"": "cut"}
        raise ModelError(kinds.get(bytes(data.strip()[:1]), "malformed")) from None
    if not isinstance(parsed, dict):
        raise ModelError("malformed")
    if parsed.get("error") or parsed.get("object") == "error":
        raise refusal(None, data.decode(errors="replace"))
    return parsed
