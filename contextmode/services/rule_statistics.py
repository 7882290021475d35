"""How each rule has fared in the stored conversations."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from contextmode.models import Conflict, Observation


@dataclass(frozen=True)
class Tally:
    hits: int
    won: int
    lost: int
    corrected: int


def tallies(keys: Collection[str]) -> dict[str, Tally]:
    """Four queries, each answered from an index, however many rules there are."""
    hits = _count(Observation.objects.all(), "rule", keys)
    won = _count(Conflict.objects.all(), "winner_rule", keys)
    lost = _count(Conflict.objects.all(), "loser_rule", keys)
    # Starting from the few corrections spares a join over every hit. SQLite takes the index for a
    # range, but not for IS NOT NULL.
    overruled = Observation.objects.filter(corrects__gt=0).values("corrects")
    corrected = Counter(Observation.objects.filter(pk__in=overruled).values_list("rule", flat=True))
    return {key: Tally(hits[key], won[key], lost[key], corrected[key]) for key in keys}


def _count(rows: QuerySet, column: str, keys: Collection[str]) -> Counter[str]:
    counts = rows.filter(**{f"{column}__in": keys}).values_list(column).annotate(Count("pk"))
    return Counter(dict(counts))
