"""A compiled statement gives what the ORM gives. These fail first if Django's compiler changes."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connections
from django.utils.connection import ConnectionDoesNotExist

from chatbot.conversations import queries as product_queries
from contextmode.models import Session, Snapshot
from contextmode.models.statements import columns, compiled, increment, insert, instance, update
from contextmode.services import queries
from tests.support.talk import Talk


class Elsewhere:
    def db_for_read(self, model, **hints):
        return "elsewhere"

    db_for_write = db_for_read


def test_each_statement_gives_the_orms_rows(demo):
    talk = Talk(customer="ann", visitor="'%s")
    talk.say("Budget $500, and I live at 18 Alder Street, Salem, OR 97301")
    for statement, *arguments in [
        (queries.revision_tokens,),
        (queries.messages_in_range, talk.id, 0, 9),
        (queries.observations_since, talk.id, 0),
        (queries.latest_of_each_slot, talk.id, 9),
        (queries.observations_elsewhere(("address",)), "ann", uuid4()),
        (product_queries.shown_rows, "'%s", 0, 9),
    ]:
        assert [*map(tuple, statement(*arguments))] == list(statement.build(*arguments)) != []


def test_a_row_is_loaded_updated_and_incremented_as_a_model_would_be(db):
    pk = Session.objects.create(customer="ann").pk
    [row] = compiled(lambda pk: Session.objects.filter(pk=pk).values_list(*columns(Session)))(pk)
    session = instance(Session, row)
    session.customer, session.gist, session.expired_at = "bob", "unsaved", session.created_at
    update(session, "customer", "expired_at")

    assert (increment(Session, pk, "version"), increment(Session, uuid4(), "version")) == (1, 0)
    stored = Session.objects.values_list("customer", "gist", "expired_at", "version").get()
    assert stored == ("bob", "", session.created_at, 1)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_rows_are_inserted_as_the_orm_would_insert_them(db, count):
    session = Session.objects.create()
    fields = {"session": session, "asked_seq": 1, "request": {"b": "'%s", "a": 1}, "receipt": {}}
    rows = insert(*(Snapshot(**fields) for _ in range(count)))

    stored = Snapshot.objects.order_by("pk").values_list("pk", "request", "created_at")
    assert list(stored) == [(row.pk, row.request, row.created_at) for row in rows]
    assert [row._state.adding for row in rows] == [False] * count


def test_each_thread_uses_its_own_connection(transactional_db):
    def read():
        try:
            return queries.revision_tokens()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(read).result() == queries.revision_tokens()


@pytest.mark.parametrize(
    "run",
    [
        queries.revision_tokens,
        lambda: insert(Snapshot()),
        lambda: update(Session(), "gist"),
        lambda: increment(Session, uuid4(), "version"),
    ],
)
def test_database_routers_are_followed(settings, run):
    settings.DATABASE_ROUTERS = [Elsewhere()]
    with pytest.raises(ConnectionDoesNotExist, match="elsewhere"):
        run()
