import pytest
from django.contrib.auth.models import Group, Permission, User
from django.test import Client

from contextmode.models import Slot
from contextmode.services.memory import Memory


@pytest.fixture(autouse=True)
def _plain_surroundings(db, settings):
    settings.CONTEXTMODE_SURROUNDINGS = None


@pytest.fixture
def login():
    """A client for a new member of staff, with a group or with single permissions."""

    def log_in(name, *codenames, group=None):
        user = User.objects.create(username=name, is_staff=True)
        user.groups.set(Group.objects.filter(name=group))
        user.user_permissions.set(
            Permission.objects.filter(content_type__app_label="contextmode", codename__in=codenames)
        )
        client = Client()
        client.force_login(user)
        return client

    return log_in


@pytest.fixture
def operator(login):
    return login("olga", group="Operator")


@pytest.fixture
def size():
    return Slot.objects.create(name="size", label="Shoe size")


@pytest.fixture
def draft(size):
    """The rule form as it is posted."""
    return {
        "slot": size.pk,
        "enabled": "on",
        "kind": "pattern",
        "pattern": r"size (\d{2})",
        "priority": 50,
        "within": 3,
    }


@pytest.fixture
def chat():
    """Stores a conversation. The customer speaks first, and the two sides take turns."""

    def talk(*lines, **options):
        memory = Memory.start(**options)
        for said, reply in zip(lines[::2], [*lines[1::2], "Noted."], strict=False):
            if memory.answer(memory.ask(said, "Sell shoes."), reply):
                memory.summarise()
        return memory

    return talk
