"""Keeps an index in step with its rows, without making a chat wait for a long rebuild."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar
from uuid import UUID

from django.db import connections

from contextmode.services import revisions

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Pause:
    """Keeps what has just failed from being tried again with every message."""

    def __init__(self, seconds: float = 30) -> None:
        self._seconds, self._until = seconds, 0.0

    def begin(self) -> None:
        self._until = time.monotonic() + self._seconds

    def lasts(self) -> bool:
        return time.monotonic() < self._until


class Refreshed(Generic[T]):
    """What `build` gives, built again when the revision advances.

    While `is_quick()`, the caller waits and sees the edit at once. Otherwise a thread builds,
    and the old index serves meanwhile.
    """

    def __init__(
        self, revision: str, build: Callable[[], T], is_quick: Callable[[], bool] = lambda: False
    ) -> None:
        self._revision, self._build, self._is_quick = revision, build, is_quick
        self._kept: tuple[UUID | None, T] | None = None
        self._building = threading.Lock()
        self._in_background = threading.Lock()
        self._failure = Pause()

    def get(self) -> T:
        """Waits for the first build."""
        kept = self._kept
        if kept is None:
            return self.up_to_date()
        if self._is_behind():
            if self._is_quick():
                return self.up_to_date()
            self._start_catching_up()
        return kept[1]

    def if_ready(self) -> T | None:
        """Never waits."""
        if self._is_behind():
            self._start_catching_up()
        return self._kept[1] if self._kept else None

    def up_to_date(self) -> T:
        """Waits for the build, however long."""
        with self._building:
            # Read before the rows, so that an edit during the build causes another.
            token = revisions.current(self._revision)
            if self._kept is None or self._kept[0] != token:
                self._kept = (token, self._build())
            return self._kept[1]

    def _is_behind(self) -> bool:
        return self._kept is None or self._kept[0] != revisions.current(self._revision)

    def _start_catching_up(self) -> None:
        if not self._failure.lasts() and self._in_background.acquire(blocking=False):
            threading.Thread(target=self._catch_up, name="search-index", daemon=True).start()

    def _catch_up(self) -> None:
        try:
            self.up_to_date()
        except Exception:
            logger.exception("Could not bring an index of the %s up to date.", self._revision)
            self._failure.begin()
        finally:
            self._in_background.release()
            connections.close_all()


def politely(rows: Iterable[T]) -> Iterator[T]:
    """Hands over the GIL every millisecond.

    Otherwise a chat would wait 5 ms to get it back after each of its many database calls.
    """
    since = time.perf_counter()
    for row in rows:
        yield row
        if time.perf_counter() - since > 0.001:
            time.sleep(0.0001)
            since = time.perf_counter()
