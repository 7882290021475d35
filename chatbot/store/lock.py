"""Lets one sync run at a time. The lock goes with its process, so a crash leaves none behind."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

# Any number that no other program locks on the same database.
ADVISORY_LOCK = 0x636D73796E63


@contextmanager
def sync_lock(*, wait: bool) -> Iterator[bool]:
    """Yields whether the lock was acquired. With `wait`, it always is."""
    with ExitStack() as stack:
        yield (_lock_file if connection.vendor == "sqlite" else _lock_database)(stack, wait)


def _lock_file(stack: ExitStack, wait: bool) -> bool:
    try:
        stack.enter_context(FileLock(settings.DATA_DIR / "sync.lock", blocking=wait))
    except Timeout:
        return False
    return True


def _lock_database(stack: ExitStack, wait: bool) -> bool:
    cursor = stack.enter_context(connection.cursor())
    cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_lock(%s)", [ADVISORY_LOCK])
    # The function that waits returns nothing.
    if held := cursor.fetchone()[0] is not False:
        stack.callback(cursor.execute, "SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
    return held
