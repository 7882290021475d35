"""What one chunk, or one whole body, of a chat completion says."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from chatbot.llm.errors import ModelError
from chatbot.llm.events import Usage

# PostgreSQL refuses NUL, and UTF-8 a lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# The fields of an assistant's message that providers want back with its tool calls.
_CARRIED = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
_MAX_COUNT = 2**31 - 1


class Chunk(NamedTuple):
    text: str
    reasoning: str
    # In lower case, and without the detail that Gemini adds after a colon.
    finish_reason: str
    usage: Usage | None
    tool_calls: list[dict[str, Any]]
    carried: dict[str, Any]


def joined(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """With each run of mere text as one chunk."""
    for says_more, run in groupby(chunks, lambda chunk: any(chunk[1:])):
        if says_more:
            yield from run
        else:
            yield Chunk("".join(chunk.text for chunk in run), "", "", None, [], {})


def read_chunk(data: dict[str, Any]) -> Chunk:
    try:
        choice = (data.get("choices") or [{}])[0]
        delta = choice.get("delta") or choice.get("message") or {}
        content = delta.get("content") or delta.get("refusal") or ""
        reasoning = delta.get("reasoning_content") or delta.get("reasoning") or ""
        if isinstance(content, list):
            reasoning = "".join(str(p["thinking"]) for p in content if p["type"] == "thinking")
            content = "".join(part["text"] for part in content if part["type"] == "text")
        return Chunk(
            _UNSTORABLE.sub("", content),
            str(reasoning),
            str(choice.get("finish_reason") or "").partition(":")[0].lower(),
            # Moonshot puts the usage into the choice.
            _usage(data.get("usage") or choice.get("usage")),
            [storable(call) for call in delta.get("tool_calls") or ()],
            {name: storable(delta[name]) for name in _CARRIED if delta.get(name)},
        )
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ModelError("malformed") from None


def storable(value: Any) -> Any:
    """A JSON value without the characters that cannot be stored."""
    if isinstance(value, dict):
        return {storable(key): storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [storable(each) for each in value]
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else value


def _usage(usage: object) -> Usage | None:
    # Some endpoints send zeros for "not counted".
    if not (prompt := _count(usage, "prompt_tokens")):
        return None
    # Gemini and xAI bill their reasoning, but leave it out of `completion_tokens`.
    completion = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt)
    cached = (
        _count(usage, "prompt_tokens_details", "cached_tokens")
        or _count(usage, "prompt_cache_hit_tokens")  # DeepSeek
        or _count(usage, "cached_tokens")  # Moonshot
        or _count(usage, "cache_read_input_tokens")  # Gateways to Anthropic
    )
    return Usage(prompt, completion, min(cached, prompt))


def _count(value: object, *path: str) -> int:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if type(value) is int and 0 < value <= _MAX_COUNT else 0
