from django.core.management.base import BaseCommand

from contextmode.services.rule_files import export_rules


class Command(BaseCommand):
    help = "Writes every slot and rule to standard output, as JSON."

    def handle(self, **options: object) -> None:
        self.stdout.write(export_rules())
