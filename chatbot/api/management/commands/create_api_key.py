from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import gettext as _

from chatbot.api.keys import create_key


class Command(BaseCommand):
    help = _("Makes an API key and prints it. Only its hash is kept.")

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help=_("what the key is for"))

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        try:
            self.stdout.write(create_key(name))
        except ValidationError as error:
            raise CommandError(_("The name will not do: %s") % error.messages[0]) from error
