"""What a model gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Completion:
    """The whole visible reply. `truncated` says that the token limit ended it."""

    text: str
    usage: Usage | None = None
    truncated: bool = False


@dataclass(frozen=True)
class Restart:
    """What has streamed so far was reasoning: drop it."""
