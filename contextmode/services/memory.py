"""The short way for a Django project to use this app."""

from uuid import UUID

from contextmode.core.assembly import Prompt, assemble
from contextmode.core.context import Brief
from contextmode.core.extractive import extractive_summary
from contextmode.core.folding import Summariser
from contextmode.core.messages import Source
from contextmode.core.tokens import TokenCounter, estimate_tokens
from contextmode.models import Session
from contextmode.services import summaries
from contextmode.services.configuration import current_configuration
from contextmode.services.contexts import load_context, store_snapshot
from contextmode.services.facts import facts_of
from contextmode.services.reading import Reader
from contextmode.services.sessions import open_session, writing
from contextmode.services.transcript import Entry, append


class Memory:
    """One conversation. It holds only an id, so make one wherever it is needed."""

    def __init__(self, session_id: UUID) -> None:
        self.id = session_id

    @classmethod
    def start(cls, *, customer: str = "", profile: str | None = None) -> "Memory":
        return cls(open_session(customer=customer, profile=profile).pk)

    def ask(self, text: str, instructions: str, count: TokenCounter = estimate_tokens) -> Prompt:
        """Stores the customer's message, and gives the prompt that answers it."""
        reader = Reader.as_configured()
        with writing(self.id) as session:
            append(session, [Entry(Source.CUSTOMER, text)], reader)
            prompt = assemble(load_context(session), Brief(instructions), count)
            store_snapshot(session, prompt)
        return prompt

    def answer(self, prompt: Prompt, text: str) -> bool:
        """Stores the reply to `prompt`, and tells whether a summary is now due."""
        asked_seq = prompt.current[-1].seq
        with writing(self.id) as session:
            answers = max(asked_seq, session.answered_seq)
            [reply] = append(session, [Entry(Source.BOT, text, answers=answers)])
            session.snapshots.filter(asked_seq=asked_seq, reply=None).update(reply=reply)
            profile = current_configuration().profile(session.profile_id)
            return summaries.summary_due(session, profile)

    def summarise(self, summariser: Summariser = extractive_summary) -> None:
        """Writes the summaries that are due. With a slow summariser, call this from a task."""
        while summaries.summarise(self.id, summariser):
            pass

    def facts(self) -> list[tuple[str, str]]:
        """The slot and value of each fact that stands."""
        return [(fact.slot.name, fact.value) for fact in facts_of(Session.objects.get(pk=self.id))]
