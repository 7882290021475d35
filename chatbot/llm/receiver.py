"""Buffers an answer's bytes, so that its reader can take many at a time."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from chatbot.llm.errors import ModelError

MAX_ANSWER_BYTES = 32 * 2**20


class Receiver:
    """Reads in a task of its own, since aiohttp drops what is unread when a connection breaks."""

    def __init__(self, answer: AsyncGenerator[bytes, None]) -> None:
        self._buffer, self._arrived = bytearray(), asyncio.Event()
        self._reading = asyncio.create_task(self._read(answer))

    async def take(self, wait: float = 0) -> bytes:
        """What has come after `wait` seconds, or by the end if that is sooner. Empty at the end."""
        if wait and not self._reading.done():
            await asyncio.wait([self._reading], timeout=wait)
        while not (self._buffer or self._reading.done()):
            self._arrived.clear()
            await self._arrived.wait()
        if not self._buffer:
            # A failure is raised only after the bytes that came before it.
            self._reading.result()
        data, self._buffer = bytes(self._buffer), bytearray()
        return data

    async def aclose(self) -> None:
        self._reading.cancel()
        await asyncio.gather(self._reading, return_exceptions=True)

    async def _read(self, answer: AsyncGenerator[bytes, None]) -> None:
        size = 0
        try:
            async with aclosing(answer):
                async for data in answer:
                    if (size := size + len(data)) > MAX_ANSWER_BYTES:
                        raise ModelError("oversized")
                    self._buffer += data
                    self._arrived.set()
        finally:
            self._arrived.set()
