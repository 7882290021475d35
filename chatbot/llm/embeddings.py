"""Texts as vectors."""

import asyncio
import math
from collections.abc import Sequence

from django.conf import settings

from chatbot.llm import wire
from chatbot.llm.errors import ModelError
from chatbot.llm.loops import run_blocking

# The most that Alibaba's Model Studio takes, which has the lowest limit.
BATCH_SIZE = 10


def embed(texts: Sequence[str], *, timeout: float | None = None) -> list[list[float]]:
    """A vector for each text, by CHATBOT_EMBEDDING_MODEL. It blocks.

    `timeout` bounds the whole call, and defaults to CHATBOT_MODEL_DEADLINE.
    """
    seconds = settings.CHATBOT_MODEL_DEADLINE if timeout is None else timeout
    return run_blocking(_embed(texts, seconds))


async def _embed(texts: Sequence[str], seconds: float) -> list[list[float]]:
    await wire.load_client()
    vectors: list[list[float]] = []
    try:
        async with asyncio.timeout(seconds):
            for start in range(0, len(texts), BATCH_SIZE):
                vectors += await _with_a_retry(texts[start : start + BATCH_SIZE])
    except TimeoutError:
        raise ModelError("deadline") from None
    if not all(vectors) or len({len(vector) for vector in vectors}) > 1:
        raise ModelError("malformed")
    return vectors


async def _with_a_retry(texts: Sequence[str]) -> list[list[float]]:
    try:
        return await _batch(texts)
    except ModelError as error:
        if error.kind not in wire.PASSING_FAULTS:
            raise
    await asyncio.sleep(wire.RETRY_PAUSE)
    return await _batch(texts)


async def _batch(texts: Sequence[str]) -> list[list[float]]:
    request = {
        "model": settings.CHATBOT_EMBEDDING_MODEL,
        # OpenAI refuses an empty string.
        "input": [text or " " for text in texts],
        "encoding_format": "float",
    }
    answers = [answer async for answer in wire.objects("/embeddings", request)]
    try:
        items = sorted(answers[0]["data"], key=lambda item: item.get("index", 0))
        vectors = [[float(number) for number in item["embedding"]] for item in items]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ModelError("malformed") from None
    if len(vectors) != len(texts) or not all(math.isfinite(sum(vector)) for vector in vectors):
        raise ModelError("malformed")
    return vectors
