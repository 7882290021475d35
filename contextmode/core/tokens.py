"""Counts tokens without a tokeniser, which would have to be downloaded and would fit one model."""

import math
import re
from collections.abc import Callable, Iterable, Mapping

TokenCounter = Callable[[str], int]

# The role and the delimiters that a chat template puts around each message.
MESSAGE_OVERHEAD = 4

_DIGIT_OR_SIGN = re.compile(r"[!-@\[-`{-~]")


def estimate_tokens(text: str) -> int:
    """Four letters make a token, but a Chinese character is one, and a digit or sign nearly."""
    in_ascii = len(text.encode("ascii", "ignore"))
    signs = len(_DIGIT_OR_SIGN.findall(text))
    return math.ceil((in_ascii - signs) / 4 + signs * 0.75 + (len(text) - in_ascii))


def count_messages(
    messages: Iterable[Mapping[str, str]], count: TokenCounter = estimate_tokens
) -> int:
    return sum(count(message["content"]) + MESSAGE_OVERHEAD for message in messages)
