"""New, empty databases for the servers that tests start."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psycopg


def new_database(server_url=None):
    """A `DATABASE_URL`: on that PostgreSQL server, else on the suite's, else blank for SQLite."""
    server_url = server_url or os.environ.get("TEST_DATABASE_URL")
    if not server_url:
        return ""
    name = f"shop_{uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def copy_migrated(data_dir):
    """Spares a new SQLite database the seconds that migrating takes."""
    data_dir.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(_migrated().name) / "db.sqlite3", data_dir)


@cache
def _migrated():
    folder = TemporaryDirectory(prefix="contextmode-tests-")
    migrate = [sys.executable, "-m", "django", "migrate", "--settings=chatbot.config.settings"]
    environment = {**os.environ, "CHATBOT_DATA_DIR": folder.name, "DATABASE_URL": ""}
    subprocess.run(migrate, env=environment, check=True, capture_output=True)
    return folder
