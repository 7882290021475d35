"""Fills a database for the benchmark. These run inside `manage.py shell`."""

from datetime import timedelta
from itertools import cycle, islice
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model
from django.test import Client
from django.utils import timezone

from benchmarks.speed.customers import LINES
from benchmarks.speed.model import REPLY
from chatbot.conversations.analytics import tallies
from chatbot.conversations.lifecycle import current_or_new_chat
from chatbot.conversations.models import Conversation, Reply
from chatbot.conversations.privacy.identity import Visitor
from chatbot.demo.shop import load_demo
from chatbot.evaluation.dialogues import Said
from chatbot.evaluation.playback import Chat
from chatbot.shop.models import Shop
from contextmode.models import Message, Observation, Session
from contextmode.services import revisions

STORED_TURNS = 5
DAYS = 90
BATCH = 2000


def fill(conversations: int, *, demo: bool) -> None:
    """Sets a spending cap, and stores that many finished chats."""
    if demo:
        load_demo()
    shop, _created = Shop.objects.get_or_create(id=1)
    shop.daily_cap = 10**6
    shop.save()
    for model in ("chat", "helper"):
        shop.prices.create(model=model, prompt=1, completion=4)
    for start in range(0, conversations, BATCH):
        rows = [
            row
            for number in range(start, min(start + BATCH, conversations))
            for row in _finished_chat(number, conversations)
        ]
        with transaction.atomic():
            for model in (Session, Conversation, Message, Reply, Observation):
                model.objects.bulk_create(row for row in rows if isinstance(row, model))
    while tallies.count_changed(500):
        pass


def _finished_chat(number: int, of: int) -> list[Model]:
    at, last = timezone.now() - timedelta(DAYS * (of - number) / of, hours=1), 2 * STORED_TURNS
    session = Session(
        customer=f"visitor:{number}",
        **{"last_seq": last, "asked_seq": last - 1, "answered_seq": last - 1},
        **{"turns": STORED_TURNS, "created_at": at, "last_message_at": at, "expired_at": at},
    )
    troubled = number % 20 == 0
    chat = Conversation(session=session, channel="web", visitor=uuid4().hex, unanswered=troubled)
    rows: list[Model] = [session, chat]
    for turn in range(1, STORED_TURNS + 1):
        said, seq = LINES[(number + turn) % len(LINES)], 2 * turn - 1
        shared = {"session": session, "turn": turn, "created_at": at}
        answer = Message(seq=seq + 1, source="bot", text=REPLY, **shared)
        reply = Reply(
            **{"message": answer, "conversation": chat, "from_seq": seq, "asked_seq": seq},
            **{"responder": "model", "profile": "hybrid", "unanswered": troubled and turn == 1},
            **{"first_word_ms": 300, "latency_ms": 900, "prompt_tokens": 500, "full_tokens": 600},
        )
        rows += [Message(seq=seq, source="customer", text=said, **shared), answer, reply]
    for slot, value in (("product", f"Product {number % 300}"), ("order_id", f"4{number:07}")):
        rows.append(Observation(session=session, slot=slot, value=value, seq=1, turn=1, said_at=at))
    return rows


def talk(token: str, messages: int) -> None:
    """Gives a visitor a chat of that length, every turn of it through the pipeline."""
    chat_id: UUID = current_or_new_chat(Visitor.holding(token), "en")
    script = [
        said
        for line in islice(cycle(LINES), messages // 2)
        for said in (Said(role="user", content=line), Said(role="assistant", content=REPLY))
    ]
    with revisions.read_once():
        Chat(chat_id, lossy=False).replay(script)


def log_in() -> None:
    """Prints an operator's session key, and the id of the longest chat."""
    client = Client()
    client.force_login(User.objects.create_superuser("benchmark"))
    print(client.session.session_key, Session.objects.order_by("last_seq").last().pk)
