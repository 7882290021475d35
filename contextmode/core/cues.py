"""Released names. They are now in `contextmode.core.intents`."""

from contextmode.core.intents import is_personal, is_question, looks_back

__all__ = ["is_personal", "is_question", "looks_back"]
