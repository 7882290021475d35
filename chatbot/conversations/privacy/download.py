"""Sends an export as JSON, a piece at a time, so that its size does not matter."""

import base64
import json
from collections.abc import AsyncIterator, Iterator
from functools import partial

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from chatbot.conversations.limits import shares
from chatbot.conversations.models import Conversation
from chatbot.conversations.privacy.export import export
from chatbot.conversations.runtime.threads import in_database

CHUNK = 256 * 2**10
# A multiple of three, so that the pieces of base64 join without padding.
_BYTES_IN_A_PIECE = CHUNK // 4 * 3

_encode = partial(json.dumps, cls=DjangoJSONEncoder, ensure_ascii=False)


def export_response(conversations: QuerySet[Conversation], caller: str) -> StreamingHttpResponse:
    """All of a caller's downloads take turns on the threads of one quota."""
    chunks = _chunks(_pieces(export(conversations)), shares.of_caller(f"downloads:{caller}"))
    return StreamingHttpResponse(chunks, content_type="application/json")


async def _chunks(pieces: Iterator[str], quota: shares.CallerQuota) -> AsyncIterator[bytes]:
    while True:
        with shares.charging(quota):
            chunk = await in_database(_next_chunk, pieces)
        if not chunk:
            return
        yield chunk


def _next_chunk(pieces: Iterator[str]) -> bytes:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece.encode()
        if len(chunk) >= CHUNK:
            break
    return bytes(chunk)


def _pieces(value: object, margin: str = "\n") -> Iterator[str]:
    """Indented JSON. An iterator becomes an array, and bytes a string of base64."""
    inner = margin + "  "
    if isinstance(value, dict):
        yield "{"
        for place, (name, each) in enumerate(value.items()):
            yield f"{',' if place else ''}{inner}{_encode(name)}: "
            yield from _pieces(each, inner)
        yield margin + "}"
    elif isinstance(value, Iterator):
        yield "["
        for place, each in enumerate(value):
            yield f"{',' if place else ''}{inner}"
            yield from _pieces(each, inner)
        yield margin + "]"
    elif isinstance(value, bytes | memoryview):
        yield '"'
        for start in range(0, len(value), _BYTES_IN_A_PIECE):
            yield base64.b64encode(value[start : start + _BYTES_IN_A_PIECE]).decode()
        yield '"'
    elif isinstance(value, list):
        yield _encode(value, indent=2).replace("\n", margin)
    else:
        yield _encode(value)
