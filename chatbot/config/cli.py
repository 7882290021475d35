"""The `contextmode` program: Django's command line, on a database that is up to date."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

# These need no tables, or are how one looks at and changes the schema.
LEAVE_THE_DATABASE_ALONE = {
    "check",
    "check_model",
    "compilemessages",
    "dbshell",
    "help",
    "makemessages",
    "makemigrations",
    "migrate",
    "showmigrations",
    "sqlmigrate",
    "version",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatbot.config.settings")
    try:
        django.setup()
        if needs_database(sys.argv[1:]):
            from chatbot.config.migrating import migrate_if_behind

            migrate_if_behind()
    except ImproperlyConfigured as error:
        sys.exit(f"contextmode: {error}")
    except OperationalError as error:
        sys.exit(f"contextmode: cannot open the database: {error}")
    execute_from_command_line()


def needs_database(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help", "--version"} & set(arguments):
        return False
    return arguments[0] not in LEAVE_THE_DATABASE_ALONE
