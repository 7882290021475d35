from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from chatbot.config.backups import BackupError, restore


class Command(BaseCommand):
    help = _("Fills the database from a backup, or from a SQLite database. Stop the server first.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help=_("delete what is there now"))

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        try:
            restore(file, replace=replace)
        except BackupError as error:
            raise CommandError(error) from error
        self.stdout.write(_("Restored %s") % file)
