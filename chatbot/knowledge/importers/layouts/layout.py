from collections.abc import Callable, Collection
from dataclasses import dataclass

from django.utils.functional import Promise

from chatbot.knowledge.importers.columns import Headers, Record
from chatbot.knowledge.importers.drafts import Draft, Reader


@dataclass(frozen=True)
class Layout:
    """One way of laying products out in rows."""

    name: str | Promise
    # Whether a file with these header keys is laid out this way.
    fits: Callable[[Collection[str]], bool]
    headers: Headers
    # The role of a column whose header is not among those.
    other: Callable[[str], str]
    read: Callable[[list[Record], Reader], list[Draft]]
    # What the platform writes, where the file itself gives no sign.
    decimal_mark: str = ""
    date_order: str = ""
