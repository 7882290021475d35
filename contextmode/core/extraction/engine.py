"""Runs a set of rules over a customer's message, and settles their conflicts."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import islice
from types import MappingProxyType

from contextmode.core.extraction.corrections import corrections, retractions
from contextmode.core.extraction.cues import question_in
from contextmode.core.extraction.findings import Conflict, Extraction, Finding, Situation
from contextmode.core.extraction.matching import Claim, Matcher
from contextmode.core.extraction.message import Candidate, Message
from contextmode.core.extraction.recognisers import Search
from contextmode.core.extraction.rules import Kind, Rule
from contextmode.core.slots import Slot

MAX_TEXT_LENGTH = 20_000
MAX_VALUE_LENGTH = 200
MAX_CANDIDATES = 200
MAX_CLAIMS_PER_RULE = 20
MAX_FINDINGS = 50


class RuleSet:
    """Compiled once and never changed, so threads can share it. Raises `InvalidPattern`.

    A rule whose slot is not among `slots` is left out.
    """

    def __init__(self, slots: Iterable[Slot], rules: Iterable[Rule]) -> None:
        self.slots: Mapping[str, Slot] = MappingProxyType({slot.name: slot for slot in slots})
        self.rules = tuple(rule for rule in rules if rule.slot in self.slots)
        self._matchers = tuple(map(Matcher, self.rules))

    def extract(self, text: str, situation: Situation) -> Extraction:
        message = Message(text[:MAX_TEXT_LENGTH])

        @cache
        def candidates(search: Search) -> list[Candidate]:
            found = islice(search(message, situation), MAX_CANDIDATES)
            return [candidate for candidate in found if len(candidate.value) <= MAX_VALUE_LENGTH]

        claims = self._claims(message, situation, candidates)
        winners, conflicts = _settle(claims)
        winners = _without_asides(winners, claims, situation)
        winners.sort(key=lambda claim: claim.candidate.start)
        filled = {claim.rule.slot for claim in winners}
        unchanged = {slot: old for slot, old in situation.standing.items() if slot not in filled}
        retracted = retractions(message, unchanged, self._matchers, candidates)
        return Extraction(
            tuple(_finding(message, claim) for claim in winners),
            tuple(
                Conflict(_finding(message, winner), _finding(message, loser))
                for winner, loser in conflicts
            ),
            tuple(_finding(message, claim) for claim in retracted),
        )

    def _claims(
        self,
        message: Message,
        situation: Situation,
        candidates: Callable[[Search], list[Candidate]],
    ) -> list[Claim]:
        question = question_in(situation.previous)
        claims = corrections(message, situation.standing, self._matchers, candidates)
        for matcher in self._matchers:
            # The last value stands, so it is the early ones that a flood loses.
            claims += list(matcher.claims(message, question, candidates))[-MAX_CLAIMS_PER_RULE:]
        return claims


def _settle(claims: list[Claim]) -> tuple[list[Claim], list[tuple[Claim, Claim]]]:
    """The claims that keep their words, and each winner with a rival for another slot."""
    winners: list[Claim] = []
    conflicts: dict[tuple[int, str], tuple[Claim, Claim]] = {}
    for claim in _ranked(claims):
        slot = claim.rule.slot
        rival = next((winner for winner in winners if _overlap(winner, claim)), None)
        if rival is None:
            # Several things were asked for at once, and this one has its answer already.
            answered = claim.asked_at is not None and any(w.rule.slot == slot for w in winners)
            if not answered and len(winners) < MAX_FINDINGS:
                winners.append(claim)
        elif rival.rule.slot != slot:
            conflicts.setdefault((rival.candidate.start, slot), (rival, claim))
    return winners, list(conflicts.values())


def _without_asides(winners: list[Claim], claims: list[Claim], situation: Situation) -> list[Claim]:
    """A value mentioned in passing gives way to one that was meant, now or earlier."""
    prompted = {claim.candidate for claim in claims if claim.corrects or claim.asked_at is not None}

    def is_meant(claim: Claim) -> bool:
        return not claim.candidate.passing or claim.candidate in prompted

    filled = {*situation.standing, *(claim.rule.slot for claim in winners if is_meant(claim))}
    return [claim for claim in winners if is_meant(claim) or claim.rule.slot not in filled]


def _ranked(claims: list[Claim]) -> list[Claim]:
    """By priority; then corrections, and forms that speak for themselves.

    Among answers, a slot prefers one that is not plainly another's, and then the fullest. Of
    equals, the first of several things asked for takes the first answer, and any other the last.
    """
    asked = sorted({claim.asked_at for claim in claims if claim.asked_at is not None})
    owners = {
        claim.candidate.start: claim.rule.slot
        for claim in claims
        if claim.asked_at is not None
        and claim.rule.kind == Kind.RECOGNISER
        and not claim.candidate.bare
    }

    def rank(claim: Claim) -> tuple[int, ...]:
        start, end = claim.candidate.start, claim.candidate.end
        merit = (-claim.rule.priority, not claim.corrects, claim.candidate.bare)
        if claim.asked_at is None:
            return (*merit, -1, start)
        leads = len(asked) > 1 and claim.asked_at == asked[0]
        anothers = owners.get(start, claim.rule.slot) != claim.rule.slot
        return (*merit, claim.asked_at, anothers, start - end, start if leads else -start)

    return sorted(claims, key=rank)


def _overlap(one: Claim, other: Claim) -> bool:
    return one.candidate.start < other.candidate.end and other.candidate.start < one.candidate.end


def _finding(message: Message, claim: Claim) -> Finding:
    rule, candidate = claim.rule, claim.candidate
    start, end = message.typed_span(candidate.start, candidate.end)
    text = message.typed[start:end]
    return Finding(
        rule.slot, candidate.value, text, start, end, candidate.fields, rule.key, rule.version
    )
