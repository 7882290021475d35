"""Plays a script through the turn pipeline, step by step, and leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from uuid import UUID

from asgiref.sync import async_to_sync
from django.db import transaction

from chatbot.assistant.calls import Call, Purpose
from chatbot.assistant.extractor import ModelExtractor
from chatbot.assistant.replying import Responder, Unwatched, Written, write_reply
from chatbot.conversations import claims
from chatbot.conversations.accepting import Sent, accept
from chatbot.conversations.attempts import Attempt
from chatbot.conversations.editing import editing
from chatbot.conversations.finishing import finish
from chatbot.conversations.live import Draft
from chatbot.conversations.models import Conversation
from chatbot.conversations.opening import open_conversation
from chatbot.conversations.preparing import Prepared, prepare
from chatbot.evaluation import marking
from chatbot.evaluation.dialogues import Said
from chatbot.evaluation.marking import Mark
from chatbot.evaluation.scripts import Probe, Script
from chatbot.evaluation.summarisers import CountedSummariser, estimated_call
from contextmode.core.messages import Source
from contextmode.services import revisions
from contextmode.services.hunches import extract_missed
from contextmode.services.summaries import summarise
from contextmode.services.transcript import Entry, append

CUSTOMER = "rehearsal"


@dataclass
class Outcome:
    marks: list[Mark] = field(default_factory=list)
    # For each turn of the script, what a model was or would have been asked, helpers included.
    calls: list[list[Call]] = field(default_factory=list)


def rehearse(script: Script, profile: str, *, lossy: bool = False) -> Outcome:
    """With `lossy`, summaries keep no detail, which shows what the other layers do alone."""
    with _undone(), revisions.read_once():
        chat = Chat(_open(script, profile), lossy)
        chat.replay(script.messages)
        marks = [chat.mark(probe, chat.id) for probe in script.probes if not probe.later]
        next_chat = _open(script, profile)
        marks += [chat.mark(probe, next_chat) for probe in script.probes if probe.later]
    return Outcome(marks, chat.calls)


def _open(script: Script, profile: str) -> UUID:
    return open_conversation(
        Conversation.Channel.API, customer=CUSTOMER, profile=profile, language=script.language
    ).session_id


@dataclass
class Chat:
    id: UUID
    lossy: bool
    calls: list[list[Call]] = field(default_factory=list)
    # The number under which each of the script's messages was stored, by its index.
    seqs: dict[int, int] = field(default_factory=dict)

    def replay(self, messages: list[Said]) -> None:
        """The replies are the script's own. Each is given the prompt that a model would get."""
        spoken = [(at, said) for at, said in enumerate(messages) if said.content.strip()]
        for role, run in groupby(spoken, key=lambda pair: pair[1].role):
            if role == "user":
                for at, said in run:
                    self.seqs[at] = accept(self.id, Sent(said.content)).seq
            else:
                self._reply("\n".join(said.content for _at, said in run))

    def mark(self, probe: Probe, chat_id: UUID) -> Mark:
        with _undone():
            accept(chat_id, Sent(probe.question))
            prepared = _prepared(_attempt(chat_id))
            briefing, unpaid = prepared.briefing, list[Call]()
            written = async_to_sync(write_reply)(
                briefing, prepared.request, Unwatched(), unpaid.append
            )
        seq = None if probe.later or probe.message is None else self.seqs[probe.message]
        return marking.mark(probe, seq, briefing.prompt, written)

    def _reply(self, text: str) -> None:
        if not self.seqs:
            with editing(self.id) as conversation:
                append(conversation.session, [Entry(Source.BOT, text)])
            return
        attempt = _attempt(self.id)
        calls = [estimated_call(Purpose.REPLY, _prepared(attempt).briefing.prompt.messages, text)]
        finish(attempt, Written(text, Responder.BUILT_IN))
        # What `afterwards` does, but at once: as if the customer were slower than the helper.
        due = Conversation.objects.filter(pk=self.id, work_due_at__isnull=False)
        if due.update(work_due_at=None):
            while extract_missed(self.id, ModelExtractor(calls.append)):
                pass
            while summarise(self.id, CountedSummariser(calls.append, self.lossy)):
                pass
        self.calls.append(calls)


def _attempt(chat_id: UUID) -> Attempt:
    claim = claims.take(chat_id)
    if claim is None:
        raise RuntimeError(f"No reply is due in {chat_id}.")
    return Attempt(claim, Draft(claim.conversation, claim.asked_seq))


def _prepared(attempt: Attempt) -> Prepared:
    attempt.prepared = prepare(attempt.claim)
    return attempt.prepared


@contextmanager
def _undone() -> Iterator[None]:
    """With nothing committed, no alert is sent and no job is queued either."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
