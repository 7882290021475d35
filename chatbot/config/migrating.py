"""Brings the database up to date, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock

from contextmode.services.defaults import fully_migrated

# Any number that no other program locks on the same database.
ADVISORY_LOCK = 0x636D6F6465


def migrate_if_behind() -> None:
    if not fully_migrated():
        with alone():
            call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def alone() -> Iterator[None]:
    """Processes that start together take turns, on one machine or on several."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
