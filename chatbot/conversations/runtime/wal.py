"""Looks after SQLite's write-ahead log. On another database, these do nothing."""

from threading import Lock

from django.db import connection

TRUNCATE_MILLISECONDS = 250

# SQLite refuses a checkpoint at once while another is running.
_one_at_a_time = Lock()


def checkpoint() -> None:
    """Copies the log into the database, beside the writers.

    Left to SQLite, that falls to whichever commit fills the log, and a customer waits for the disk.
    """
    if connection.vendor == "sqlite":
        with _one_at_a_time, connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")


def truncate() -> None:
    """Empties the log, which still holds copies of deleted rows.

    All writers wait while this waits for a reader, such as a backup. So it soon gives up, and
    maintenance tries again each minute.
    """
    if connection.vendor != "sqlite":
        return
    with _one_at_a_time, connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {TRUNCATE_MILLISECONDS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
