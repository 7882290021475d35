"""The floor's consumer, with LangChain's agent, summarisation middleware and checkpointer."""

from collections.abc import AsyncIterator
from functools import cache
from typing import Any

import aiosqlite
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from benchmarks.speed.floor import FOLDER, Relay


@cache
def agent() -> Any:
    # As `hybrid` does: past 12 turns, all but the last 6 are summarised.
    summarising = SummarizationMiddleware(
        ChatOpenAI(model="helper", disable_streaming=True),
        trigger=("messages", 26),
        keep=("messages", 13),
    )
    return create_agent(
        ChatOpenAI(model="chat"),
        system_prompt="You are a shop's sales assistant.",
        middleware=[summarising],
        checkpointer=AsyncSqliteSaver(aiosqlite.connect(FOLDER / "checkpoints.sqlite3")),
    )


class AgentRelay(Relay):
    async def words(self, text: str) -> AsyncIterator[str]:
        thread = {"configurable": {"thread_id": str(id(self))}}
        asked = {"messages": [{"role": "user", "content": text}]}
        async for chunk, where in agent().astream(asked, thread, stream_mode="messages"):
            if where["langgraph_node"] == "model" and chunk.content:
                yield chunk.content


application = AgentRelay.as_asgi()
