"""Asks the host's extractor about messages in which the rules may have missed a fact."""

from uuid import UUID

from contextmode.core.extraction.findings import Finding
from contextmode.core.facts import Origin
from contextmode.core.hunches import Extractor, ExtractorError, believe
from contextmode.models import Hunch, Observation, Session
from contextmode.services import queries
from contextmode.services.facts import observation_of
from contextmode.services.reading import Reader
from contextmode.services.sessions import writing

MAX_REFUSAL = 200


def extraction_due(session: Session) -> bool:
    return bool(queries.waiting_hunch(session.pk))


def extract_missed(session_id: UUID, extractor: Extractor) -> Hunch | None:
    """Settles the latest waiting hunch, if there is one."""
    waiting = Hunch.objects.filter(session_id=session_id, status=Hunch.Status.WAITING)
    hunch = waiting.select_related("message", "session").last()
    if hunch is None:
        return None
    findings: list[Finding] = []
    try:
        findings, refused = _ask(hunch, extractor)
    except ExtractorError as error:
        hunch.status, hunch.detail = Hunch.Status.FAILED, str(error)
    else:
        unfound = Hunch.Status.REFUSED if refused else Hunch.Status.NOTHING
        hunch.status = Hunch.Status.FOUND if findings else unfound
        hunch.detail = "\n".join(refused)
    with writing(session_id):
        if waiting.filter(pk=hunch.pk).update(status=hunch.status, detail=hunch.detail):
            Observation.objects.bulk_create(
                observation_of(finding, hunch.message, Origin.MODEL) for finding in findings
            )
    return hunch


def _ask(hunch: Hunch, extractor: Extractor) -> tuple[list[Finding], list[str]]:
    message, reader = hunch.message, Reader.as_configured()
    reader.resume(hunch.session, message.seq, message.created_at)
    situation = reader.situation(message.created_at)
    slots = [slot for slot in reader.rules.slots.values() if slot.name in hunch.slots]
    findings, refused = [], []
    for proposal in extractor(message.text, slots, situation) if slots else ():
        finding = believe(proposal, message.text, reader.rules, situation)
        if finding and finding.slot in hunch.slots:
            findings.append(finding)
        else:
            # PostgreSQL cannot store NUL.
            refused.append(f"{proposal.slot}: {proposal.value}"[:MAX_REFUSAL].replace("\0", " "))
    return findings, refused
