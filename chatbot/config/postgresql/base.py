"""Django's PostgreSQL backend, which waits for a busy server but not for one that is away."""

import threading
import time
from typing import Any, NoReturn, Self, TypeVar, cast

import psycopg
from django.db.backends.postgresql import base
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout
from psycopg_pool import PoolTimeout

T = TypeVar("T")

# Seconds to wait in all while the server is there, and other threads hold every connection.
BUSY_PATIENCE = 30
# Seconds for which one attempt to connect stands for all threads.
RECHECK_AFTER = 0.5
# Seconds of waiting for a query before the server is first probed, and between probes at most.
_FIRST_PROBE, _LONGEST_PAUSE = 0.4, 30


class Reachability:
    """Neither the pool nor a query tells why it waits. Connecting beside them does."""

    def __init__(self) -> None:
        self.failure = ""
        self._silent = False
        self._checked_at = -RECHECK_AFTER
        self._lock = threading.Lock()

    def require(self, parameters: dict[str, Any]) -> None:
        self._probe(parameters)
        if failure := self.failure:
            raise psycopg.OperationalError(failure)

    def is_silent(self, parameters: dict[str, Any]) -> bool:
        """A server that refuses, as with too many clients, may still be working on a query."""
        self._probe(parameters)
        return self._silent

    def _probe(self, parameters: dict[str, Any]) -> None:
        # Probing a silent server takes seconds, for which the other threads keep the last result.
        if not self._lock.acquire(blocking=not self._silent):
            return
        try:
            if time.monotonic() - self._checked_at >= RECHECK_AFTER:
                try:
                    psycopg.connect(**parameters).close()
                    self.failure, self._silent = "", False
                except psycopg.OperationalError as error:
                    self.failure, self._silent = str(error), isinstance(error, ConnectionTimeout)
                self._checked_at = time.monotonic()
        finally:
            self._lock.release()


_server = Reachability()


class _WatchedConnection(psycopg.Connection[Any]):
    """Gives a query any time while the server answers probes, and gives it up if it does not.

    libpq has no timeout for this: a frozen server's kernel still acknowledges every packet.
    """

    _parameters: dict[str, Any]
    _being_checked = False

    @classmethod
    def connect(cls, conninfo: str = "", **parameters: Any) -> Self:
        connection = super().connect(conninfo, **parameters)
        connection._parameters = parameters
        return connection

    def execute(self, query: Any, *args: Any, **kwargs: Any) -> Any:
        # The pool checks a connection with an empty query, which has no reason to be slow.
        self._being_checked = query == ""
        try:
            return super().execute(query, *args, **kwargs)
        finally:
            self._being_checked = False

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        return super().wait(self._watched(gen), *args, **kwargs)

    def _watched(self, gen: PQGen[T]) -> PQGen[T]:
        """psycopg resumes `gen` ten times a second, with nothing ready if the socket is quiet."""
        pause, answered = _FIRST_PROBE, False
        probe_at = time.monotonic() + pause
        try:
            wanted = next(gen)
            while True:
                ready = yield wanted
                if not ready and time.monotonic() >= probe_at:
                    silent = _server.is_silent(self._parameters)
                    # A query that has outlasted a probe is a long one, and survives one silence.
                    if (silent and not answered) or (answered and self._being_checked):
                        self._give_up()
                    pause, answered = min(2 * pause, _LONGEST_PAUSE), not silent
                    probe_at = time.monotonic() + pause
                wanted = gen.send(ready)
        except StopIteration as done:
            return cast(T, done.value)

    def _give_up(self) -> NoReturn:
        self.pgconn.finish()
        raise psycopg.OperationalError("the server does not answer")


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, settings_dict: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        super().__init__(settings_dict, *args, **kwargs)
        if isinstance(pool := settings_dict["OPTIONS"].get("pool"), dict):
            pool["connection_class"] = _WatchedConnection

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        deadline = time.monotonic() + BUSY_PATIENCE
        if _server.failure:
            _server.require(conn_params)
        while True:
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                _server.require(conn_params)
                if time.monotonic() > deadline:
                    raise
                # After a restart, the pool would find its dead connections one by one.
                self.pool.check()  # type: ignore[attr-defined]
