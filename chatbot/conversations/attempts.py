"""One attempt at a reply: what it has come to so far, should it be stopped or fail."""

from dataclasses import dataclass, field

from chatbot.assistant.calls import Call
from chatbot.conversations.claims import Claim
from chatbot.conversations.live import Draft
from chatbot.conversations.preparing import Prepared


@dataclass
class Attempt:
    claim: Claim
    draft: Draft
    prepared: Prepared | None = None
    calls: list[Call] = field(default_factory=list)
