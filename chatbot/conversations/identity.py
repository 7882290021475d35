"""Who is chatting."""

import hashlib
import re
from dataclasses import dataclass
from typing import Self

from django.utils.translation import gettext as _

from chatbot.conversations.refusals import Cause, RefusedError

MAX_CUSTOMER_ID = 200

_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)


@dataclass(frozen=True)
class Visitor:
    """A browser, known by the 256 random bits that it made. Only their hash is stored."""

    key: str
    # The person whose lasting facts follow them from chat to chat.
    customer: str

    @classmethod
    def holding(cls, token: str) -> Self:
        if not _TOKEN.fullmatch(token):
            raise RefusedError(Cause.INVALID, _("The visitor's token is malformed."))
        key = hashlib.sha256(token.encode()).hexdigest()
        return cls(key, f"visitor:{key}")


def known_customer(customer_id: str) -> str:
    """The session's key for someone whom the shop vouches for, which no visitor's can equal."""
    return f"customer:{customer_id}" if customer_id else ""
