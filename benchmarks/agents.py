"""The tokens that agents save against giving each everything: `python -m benchmarks.agents`.

It runs in a scratch database, on the demo shop, with one made-up chat of 48 turns.
"""

import os
import tempfile
from itertools import cycle, islice

import django
from django.core.management import call_command

from benchmarks.speed.customers import LINES
from benchmarks.speed.model import REPLY


def main() -> None:
    from chatbot.assistant.models import Agent
    from chatbot.demo.shop import load_demo
    from chatbot.evaluation.dialogues import Said
    from chatbot.evaluation.playback import play_script
    from chatbot.evaluation.scripts import Script
    from contextmode.models import Profile
    from contextmode.services import revisions

    lines = [*LINES, "My phone is 415-555-0132", "One arrived broken, so I want a refund"]
    said = [
        Said(role=role, content=text)
        for line in islice(cycle(lines), 48)
        for role, text in (("user", line), ("assistant", REPLY))
    ]

    def measure(name: str, profile: str = "hybrid") -> None:
        revisions.advance(revisions.CONFIGURATION)
        turns = play_script(Script("", "en", said, []), profile).calls
        used = sum(call.prompt_tokens + call.completion_tokens for calls in turns for call in calls)
        print(f"{name:<60} {used / len(turns):.0f} tokens a turn")

    load_demo()
    measure("The default agents")
    Agent.objects.update(hears_other_agents=False)
    measure("The same, without each other's replies")
    Agent.slots.through.objects.all().delete()
    Agent.objects.update(
        hears_other_agents=True,
        instructions=" ".join(Agent.objects.values_list("instructions", flat=True)),
    )
    Profile.objects.filter(name="hybrid").update(facts_first=True)
    measure("Each with all instructions and every fact")
    measure("Each with all instructions and the whole history", "full")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CHATBOT_DATA_DIR=folder, DATABASE_URL="", REDIS_URL="", CHATBOT_MODEL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "chatbot.config.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        main()
