"""A worker process with a database of its own, so that the test never writes to the shop's.

It is imported before Django is set up, which is why its functions import what they need.
"""

import os
import tempfile
from typing import TYPE_CHECKING, Any

import django
from django.apps import apps
from django.core.management import call_command

if TYPE_CHECKING:
    from chatbot.evaluation.dialogues import SellingChat
    from chatbot.evaluation.playback import Outcome
    from chatbot.evaluation.scripts import Script
    from chatbot.evaluation.selling import Score

# What operators have set up, each after what it refers to.
COPIED = (
    *("contextmode.Slot", "contextmode.SlotRule", "contextmode.Profile", "assistant.Agent"),
    *("shop.Shop", "shop.OpeningHours", "shop.ModelPrice"),
    *("knowledge.Product", "knowledge.Variant", "knowledge.FaqEntry"),
)


def set_up(folder: str, fixture: str, environment: dict[str, str]) -> None:
    own = {"CHATBOT_DATA_DIR": tempfile.mkdtemp(dir=folder), "DATABASE_URL": "", "REDIS_URL": ""}
    os.environ.update(environment | own)
    django.setup()
    call_command("migrate", verbosity=0)
    for label in reversed(COPIED):
        apps.get_model(label).objects.all().delete()
    call_command("loaddata", fixture, verbosity=0)

    from chatbot.knowledge.retrieval import warm_up

    warm_up(wait_for_vectors=True)


def run(script: "Script", profile: dict[str, Any], lossy: bool) -> "Outcome":
    """`profile` holds the fields of one, which need not be among the shop's."""
    from chatbot.evaluation.playback import play_script
    from contextmode.models import Profile

    Profile.objects.get_or_create(name=profile["name"], defaults=profile)
    return play_script(script, profile["name"], lossy=lossy)


def sell(chat: "SellingChat", profile: str) -> list["Score"]:
    from chatbot.evaluation.selling import score_chat

    return score_chat(chat, profile)
