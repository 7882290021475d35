"""Keeps what is built from rarely edited rows in memory, until any process edits them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TypeVar
from uuid import UUID, uuid4

from django.db.models import Model, QuerySet
from django.db.models.signals import m2m_changed, post_delete, post_save

from contextmode.models import Revision
from contextmode.models.statements import compiled

T = TypeVar("T")

CONFIGURATION = "configuration"

_read: ContextVar[dict[str, UUID] | None] = ContextVar("revisions", default=None)


@compiled
def _tokens() -> QuerySet:
    return Revision.objects.values_list("name", "token")


def current(name: str) -> UUID | None:
    tokens = _read.get()
    if tokens is None:
        tokens = {}
    if not tokens:
        tokens.update(_tokens())
    return tokens.get(name)


@contextmanager
def read_once() -> Iterator[None]:
    """For one short piece of work, in which a single query serves every question of `current`."""
    outside = _read.set({})
    try:
        yield
    finally:
        _read.reset(outside)


def advance(name: str) -> None:
    """Call this after a bulk write, which sends no signal, in the same transaction."""
    Revision.objects.bulk_create(
        [Revision(name=name, token=uuid4())],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["token"],
    )
    if tokens := _read.get():
        tokens.clear()


def watch(name: str, *models: type[Model]) -> None:
    """Advance the revision whenever a row of these models is saved or deleted."""

    def edited(**kwargs: object) -> None:
        advance(name)

    for model in models:
        for signal in (post_save, post_delete, m2m_changed):
            signal.connect(edited, sender=model, weak=False, dispatch_uid=f"revision-{name}")


def until_edited(name: str) -> Callable[[Callable[[], T]], Callable[[], T]]:
    """Decorate a function without arguments, so that it runs once for each revision."""

    def decorate(build: Callable[[], T]) -> Callable[[], T]:
        kept: tuple[UUID | None, T] | None = None

        @wraps(build)
        def read() -> T:
            nonlocal kept
            token, last = current(name), kept
            if last is None or last[0] != token:
                last = kept = (token, build())
            return last[1]

        return read

    return decorate
