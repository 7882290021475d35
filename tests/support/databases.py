"""New, empty databases for the servers that tests start."""

import os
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
