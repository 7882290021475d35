import sys
from io import TextIOWrapper

from django.core.management.base import BaseCommand


class Utf8Command(BaseCommand):
    """Writes UTF-8 with its own line ends, whatever the system's locale."""

    def run_from_argv(self, argv: list[str]) -> None:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        super().run_from_argv(argv)
