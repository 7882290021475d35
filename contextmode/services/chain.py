"""Reads the end of a session's chain of summaries."""

from uuid import UUID

from django.db.models import QuerySet

from contextmode.models import Summary
from contextmode.models.statements import columns, compiled, instance


def latest_summary(session_id: UUID) -> Summary | None:
    return next((instance(Summary, row) for row in _latest(session_id)), None)


@compiled
def _latest(session_id: UUID) -> QuerySet:
    return Summary.objects.filter(session=session_id).reverse().values_list(*columns(Summary))[:1]
