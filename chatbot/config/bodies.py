"""Refuses an overlarge request as it arrives. daphne would store all of it before Django looks."""

import json
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from django.utils.translation import gettext as _

MEGABYTE = 2**20
# By the start of the path: a little more than the largest catalogue, transcript and image.
LIMITS = {b"/admin/knowledge/": 101, b"/api/": 33, b"/chat/images": 11, b"/admin/": 8, b"": 1}
# Read and thrown away, so that a sender who is somewhat over gets to hear why.
DRAINED = 64 * MEGABYTE
# The request line and the headers: room for a search of 4,000 characters in any script.
MAX_HEAD = 64 * 2**10


class BoundedRequest(WebRequest):
    received = 0

    @property
    def megabytes(self) -> int:
        # The request is not told its path until the body is in, but its channel knows.
        return next(n for start, n in LIMITS.items() if self.channel._path.startswith(start))

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        self.limit = self.megabytes * MEGABYTE
        super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        self.received += len(data)
        if self.received <= self.limit:
            super().handleContentChunk(data)
        elif self.received > self.limit + DRAINED:
            self.transport.abortConnection()

    def process(self) -> Any:
        if self.received <= self.limit:
            return super().process()
        detail = _("The request is over %d MB.") % (self.limit // MEGABYTE)
        self.setResponseCode(413)
        self.setHeader(b"Content-Type", b"application/json")
        self.write(json.dumps({"detail": detail}).encode())
        return self.finish()


class BoundedFactory(HTTPFactory):
    def buildProtocol(self, address: Any) -> Any:  # noqa: N802
        protocol = super().buildProtocol(address)
        protocol.requestFactory = BoundedRequest
        channel = protocol._channel
        channel.MAX_LENGTH = channel.totalHeadersSize = MAX_HEAD
        # Twisted would hang up without a word.
        channel.lineLengthExceeded = lambda line: channel._respondToBadRequestAndDisconnect()
        return protocol
