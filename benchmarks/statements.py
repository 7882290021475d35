"""What compiling a statement saves: `python -m benchmarks.statements`."""

import os
from tempfile import TemporaryDirectory
from timeit import repeat

import django
from django.core.management import call_command
from django.db import transaction

RUNS = 500


def microseconds(run: object) -> float:
    return min(repeat(run, number=RUNS, repeat=3)) / RUNS * 1e6


def main() -> None:
    from chatbot.conversations import queries
    from chatbot.conversations.lifecycle import open_conversation
    from chatbot.conversations.models import ModelCall
    from contextmode.models.statements import compiled, insert, update
    from contextmode.services import queries as library

    chat = open_conversation("api")
    arguments = {"session_id": chat.pk, "conversation_id": chat.pk, "day": "2026-01-01"}
    for name, statement in (vars(library) | vars(queries)).items():
        if isinstance(statement, compiled):
            code = statement.build.__code__
            given = [arguments.get(each, 1) for each in code.co_varnames[: code.co_argcount]]
            plain = microseconds(lambda s=statement, g=given: list(s.build(*g)))
            fast = microseconds(lambda s=statement, g=given: s(*g))
            print(f"{name:<20} ORM {plain:5.0f} µs   compiled {fast:4.0f} µs")
    call = {"prompt_tokens": 1, "completion_tokens": 1, "estimated": False, "duration_ms": 1}
    with transaction.atomic():
        plain = microseconds(lambda: ModelCall(**call).save())
        fast = microseconds(lambda: insert(ModelCall(**call)))
    print(f"{'insert':<20} ORM {plain:5.0f} µs   compiled {fast:4.0f} µs")
    plain = microseconds(lambda: chat.save(update_fields=["agent"]))
    fast = microseconds(lambda: update(chat, "agent"))
    print(f"{'update':<20} ORM {plain:5.0f} µs   compiled {fast:4.0f} µs")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ.update(CHATBOT_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="chatbot.config.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        main()
