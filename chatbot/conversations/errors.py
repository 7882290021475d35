"""Why a request was refused, in a form that the socket, the API and the console can all show."""

from enum import StrEnum


class Cause(StrEnum):
    INVALID = "invalid"
    EMPTY = "empty"
    TOO_LONG = "too_long"
    KEY_REUSED = "key_reused"
    HELD = "held"
    IDENTITY = "identity"
    BASKET = "basket"
    # After these two, the same request may be tried again.
    BUSY = "busy"
    RATE_LIMITED = "rate_limited"


class RefusedError(Exception):
    """Nothing was stored. `detail` is for the sender, in their language."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(cause)
        self.cause, self.detail = cause, detail

    @property
    def status(self) -> int:
        return _STATUSES.get(self.cause, 422)


_STATUSES = {
    Cause.IDENTITY: 401,
    Cause.HELD: 409,
    Cause.KEY_REUSED: 409,
    Cause.BUSY: 429,
    Cause.RATE_LIMITED: 429,
}
