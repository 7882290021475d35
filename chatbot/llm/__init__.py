"""The client for any OpenAI-compatible endpoint, and the only importer of `openai`."""

from chatbot.llm.chat import complete, stream
from chatbot.llm.dialect import chat_request
from chatbot.llm.embeddings import embed
from chatbot.llm.errors import ModelError
from chatbot.llm.results import Completion, Restart, Usage

__all__ = [
    "Completion",
    "ModelError",
    "Restart",
    "Usage",
    "chat_request",
    "complete",
    "embed",
    "stream",
]
