"""Keeps a large JSON body from stalling the event loop."""

import json
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from asgiref.sync import async_to_sync
from django.utils.translation import gettext as _

from chatbot.conversations.errors import Cause, RefusedError

P = ParamSpec("P")
T = TypeVar("T")

# The longest transcript has 20,000.
MAX_VALUES = 100_000


def require_few_values(body: bytes) -> None:
    """Parsing takes time for each value and holds the GIL throughout, so no thread can hide it."""
    if len(body) <= MAX_VALUES:
        return
    text = body.decode(json.detect_encoding(body), "replace")
    unescaped = text.replace("\\\\", "").replace('\\"', "")
    # A value and its name have at most four quotes.
    outside_strings = "".join(unescaped.split('"', 4 * MAX_VALUES)[::2])
    if sum(map(outside_strings.count, ",[{")) > MAX_VALUES:
        detail = _("The request has more than %(limit)d JSON values.") % {"limit": MAX_VALUES}
        raise RefusedError(Cause.TOO_LONG, detail)


def validated_in_thread(view: Callable[P, Awaitable[T]]) -> Callable[P, T]:
    """For a body that holds lists. django-ninja validates an async view's on the event loop."""

    @wraps(view)
    def sync_view(*args: P.args, **kwargs: P.kwargs) -> T:
        return async_to_sync(view)(*args, **kwargs)

    return sync_view
