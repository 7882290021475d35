"""Chooses the agent that answers a message, by rules and with no model call."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from chatbot.assistant.models import Agent
from contextmode.core.languages import Language
from contextmode.core.text.keywords import mentions
from contextmode.models import Slot
from contextmode.services.revisions import CONFIGURATION, until_edited


@dataclass(frozen=True)
class AgentSettings:
    """An agent, apart from its row. The blank one answers when a shop has no agents."""

    name: str = ""
    cues: tuple[str, ...] = ()
    instructions: Mapping[Language, str] = field(default_factory=dict)
    profile_id: int | None = None
    slots: frozenset[str] | None = None
    hears_other_agents: bool = True


@until_edited(CONFIGURATION)
def current_agents() -> list[AgentSettings]:
    """The highest priority first."""
    agents = Agent.objects.filter(enabled=True).prefetch_related("slots")
    # A slot that an operator has just added must work before anyone thinks of the agents.
    unassigned = set(Slot.objects.exclude(agent__enabled=True).values_list("name", flat=True))
    return [_persona(agent, unassigned) for agent in agents] or [AgentSettings()]


def _persona(agent: Agent, unassigned: set[str]) -> AgentSettings:
    chosen = {slot.name for slot in agent.slots.all()}
    return AgentSettings(
        name=agent.name,
        cues=tuple(re.split(r"[,，、\n]", agent.cues)),
        instructions={
            "en": agent.instructions or agent.instructions_zh,
            "zh": agent.instructions_zh or agent.instructions,
        },
        profile_id=agent.profile_id,
        slots=frozenset(chosen | unassigned) if chosen else None,
        hears_other_agents=agent.hears_other_agents,
    )


def agent_named(name: str) -> AgentSettings:
    agents = current_agents()
    return next((agent for agent in agents if agent.name == name), agents[-1])


def choose_agent(text: str, last: str, *, names_product: Callable[[], object]) -> AgentSettings:
    """A message without cue words stays with the agent who answered `last`."""
    agents = current_agents()
    cued = (agent for agent in agents if mentions(text, agent.cues))
    staying = (agent for agent in agents[:-1] if agent.name == last and not names_product())
    return next(cued, None) or next(staying, agents[-1])
