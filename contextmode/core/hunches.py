"""When a helper model is worth asking for a fact that the rules missed, and when to believe it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from contextmode.core.extraction import stance
from contextmode.core.extraction.engine import RuleSet
from contextmode.core.extraction.findings import Finding, Situation
from contextmode.core.extraction.message import Candidate, Message
from contextmode.core.intents import is_question, looks_back
from contextmode.core.languages import lexicon
from contextmode.core.slots import Slot
from contextmode.core.text.keywords import mentions
from contextmode.core.text.normalise import fold
from contextmode.core.text.sentences import clauses

MAX_VALUE_LENGTH = 300
# An answer to the bot's question is short. A longer message has moved on to something else.
MAX_BARE_ANSWER = 120

_GIVING = lexicon.pattern("intents", "giving", flags=re.UNICODE)
_NO_ANSWER = lexicon.pattern("intents", "acknowledgement", r"\W*(?:{}\W*)*", re.UNICODE)
_PLEASE = lexicon.words("intents", "please")


@dataclass(frozen=True)
class Proposal:
    """A value that a model offers, with the customer's words that it says give it."""

    slot: str
    value: str
    evidence: str


class ExtractorError(Exception):
    """The extractor could not answer. Its message is shown to staff."""


class Extractor(Protocol):
    def __call__(
        self, text: str, slots: Sequence[Slot], situation: Situation, /
    ) -> Sequence[Proposal]: ...


def missed_slots(
    text: str, previous: str, found: Collection[str], slots: Iterable[Slot]
) -> list[Slot]:
    """The slots that `text` seems to give a value for, although no rule found one."""
    if looks_back(text) and is_question(text):
        return []
    statements = [clause for clause in clauses(text) if not is_question(clause)]
    giving = "\n".join(clause for clause in statements if _GIVING.search(fold(clause)))
    bare = not (found or is_question(text) or _NO_ANSWER.fullmatch(fold(text)))
    asked = ""
    if bare and len(text) <= MAX_BARE_ANSWER:
        asked = "\n".join(clause for clause in clauses(previous) if _asks(clause))
    return [
        slot
        for slot in slots
        if slot.description
        and slot.name not in found
        and mentions(f"{giving}\n{asked}", (*slot.cues, *slot.labels.values()))
    ]


def _asks(clause: str) -> bool:
    return clause.endswith(("?", "？")) or mentions(clause, _PLEASE)


def believe(proposal: Proposal, text: str, rules: RuleSet, situation: Situation) -> Finding | None:
    """The proposal as a finding, or None where the customer's own words do not support it."""
    slot = rules.slots.get(proposal.slot)
    value, evidence = proposal.value.strip(), proposal.evidence.strip()
    if slot is None or not 0 < len(value) <= MAX_VALUE_LENGTH or "\0" in value:
        return None
    typed = _find(value, text)
    quoted = typed or _find(evidence, text)
    if quoted is None or _is_rejected(text, quoted):
        return None
    finding = Finding(slot.name, quoted[0], quoted[0], *quoted.span())
    if slot.value_labels:
        return replace(finding, value=value) if value in slot.value_labels else None
    # Put as an answer to a question for the slot, the words get the rules' own normal form.
    asked = replace(situation, previous=f"What is your {slot.label('en')}?", standing={})
    for read in rules.extract(quoted[0], asked).findings:
        if read.slot == slot.name and (read.value == value or (typed and read.text == quoted[0])):
            return replace(finding, value=read.value, fields=read.fields)
    if typed:
        return finding
    return replace(finding, value=value) if _squeeze(value) in _squeeze(quoted[0]) else None


def _is_rejected(text: str, quoted: re.Match[str]) -> bool:
    start, end = (len(Message(text[:edge]).text) for edge in quoted.span())
    message, candidate = Message(text), Candidate(quoted[0], start, end)
    refusals = (stance.is_rejected, stance.is_asked_about, stance.is_masked)
    return any(refuses(message, candidate) for refuses in refusals)


def _find(words: str, text: str) -> re.Match[str] | None:
    pattern = (
        rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9])" if words.isascii() else re.escape(words)
    )
    return re.search(pattern, text, re.IGNORECASE) if words else None


def _squeeze(text: str) -> str:
    return "".join(character for character in fold(text) if character.isalnum()) or text
