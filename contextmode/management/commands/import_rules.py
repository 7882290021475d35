from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from contextmode.services import rule_files


class Command(BaseCommand):
    help = "Adds and updates slots and rules from a file: all of them, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--delete-others", action="store_true", help="Delete what is not in the file."
        )
        parser.add_argument("--dry-run", action="store_true", help="Only say what would change.")

    def handle(self, *, file: Path, delete_others: bool, dry_run: bool, **options: object) -> None:
        try:
            with file.open("rb") as opened:
                plan = rule_files.plan_import(opened, delete_others=delete_others)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from error
        except ValidationError as error:
            raise CommandError("\n".join([_("Nothing was imported."), *error.messages])) from error
        if not dry_run:
            rule_files.apply(plan)

        for row in plan.added:
            self.stdout.write(f"+ {row._meta.verbose_name} {row}")
        for row, differences in plan.changed:
            fields = ", ".join(difference.field.name for difference in differences)
            self.stdout.write(f"~ {row._meta.verbose_name} {row}: {fields}")
        for row in plan.deleted:
            self.stdout.write(f"- {row._meta.verbose_name} {row}")
        self.stdout.write(plan.summary())
        if dry_run:
            self.stdout.write(_("This was a dry run: nothing was saved."))
