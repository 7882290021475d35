"""Statements that run on every turn, compiled once.

The ORM takes several times as long to build a small query as the database takes to answer it;
`benchmarks/statements.py` measures by how much. Anything that runs less often uses the ORM as
usual. This is the only file that uses Django's SQL compiler, which is not a public interface.
"""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache, cached_property
from inspect import signature
from typing import Any, TypeVar
from uuid import UUID

from django.db import connections, router
from django.db.models import Expression, Field, Model, QuerySet, UUIDField
from django.utils.connection import ConnectionProxy

M = TypeVar("M", bound=Model)

_UUID: Field = UUIDField()


class _Argument(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class compiled:  # noqa: N801
    """Decorates a function that makes a `values_list` of its arguments: ids, numbers or text."""

    def __init__(self, build: Callable[..., QuerySet]) -> None:
        self.build = build
        self._statements: dict[str, tuple[str, Iterable[Any], Callable[..., Iterable[Any]]]] = {}

    def __call__(self, *arguments: object) -> list[Any]:
        alias = router.db_for_read(self._queryset.model)
        if alias not in self._statements:
            self._statements[alias] = self._compile(alias)
        sql, parameters, convert = self._statements[alias]
        connection = connections[alias]
        given = [_adapted(argument, connection) for argument in arguments]
        with connection.cursor() as cursor:
            cursor.execute(
                sql, [given[p.position] if type(p) is _Argument else p for p in parameters]
            )
            return list(convert(cursor.fetchall()))

    @cached_property
    def _queryset(self) -> QuerySet:
        return self.build(*map(_Argument, range(len(signature(self.build).parameters))))

    def _compile(self, alias: str) -> tuple[str, Iterable[Any], Callable[..., Iterable[Any]]]:
        # Given a proxy, the compiler follows each thread to its own connection.
        proxy: Any = ConnectionProxy(connections, alias)
        compiler = self._queryset.query.clone().get_compiler(connection=proxy)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column[0] for column in compiler.select])
        return sql, parameters, lambda rows: compiler.apply_converters(rows, converters)


@cache
def columns(model: type[Model], through: str = "") -> list[str]:
    """What to select for `instance`."""
    return [f"{through}{field.attname}" for field in model._meta.concrete_fields]


def instance(model: type[M], row: list[Any]) -> M:
    return model.from_db(router.db_for_read(model), columns(model), row)


def insert(*rows: M) -> list[M]:
    """As `bulk_create`, to which it leaves all but the usual case of one row."""
    if not rows:
        return []
    row, model = rows[0], type(rows[0])
    connection = connections[router.db_for_write(model, instance=row)]
    if len(rows) > 1 or not connection.features.can_return_columns_from_insert:
        return model._base_manager.bulk_create(rows)
    sql, fields = _insert(model, connection.alias)
    with connection.cursor() as cursor:
        cursor.execute(sql, [f.get_db_prep_save(f.pre_save(row, True), connection) for f in fields])
        [[row.pk]] = cursor.fetchall()
    row._state.adding, row._state.db = False, connection.alias
    return [row]


def update(row: Model, *names: str) -> None:
    """As `save(update_fields=names)`, without its signals."""
    connection = connections[router.db_for_write(type(row), instance=row)]
    sql, fields = _update(type(row), names, connection.alias)
    with connection.cursor() as cursor:
        cursor.execute(
            sql, [f.get_db_prep_save(getattr(row, f.attname), connection) for f in fields]
        )


def increment(model: type[Model], pk: object, name: str, by: int | Decimal = 1) -> bool:
    """Adds to a column, and tells whether the row was there."""
    connection = connections[router.db_for_write(model)]
    quote, options = connection.ops.quote_name, model._meta
    column, key = quote(name), quote(str(options.pk.column))
    sql = f"UPDATE {quote(options.db_table)} SET {column} = {column} + %s WHERE {key} = %s"
    with connection.cursor() as cursor:
        cursor.execute(sql, [by, _adapted(pk, connection)])
        return bool(cursor.rowcount)


@cache
def _insert(model: type[Model], alias: str) -> tuple[str, list[Any]]:
    quote, options = connections[alias].ops.quote_name, model._meta
    fields: list[Any] = [f for f in options.concrete_fields if f is not options.auto_field]
    names, values = ", ".join(quote(f.column) for f in fields), ", ".join(["%s"] * len(fields))
    table, key = quote(options.db_table), quote(str(options.pk.column))
    return f"INSERT INTO {table} ({names}) VALUES ({values}) RETURNING {key}", fields


@cache
def _update(model: type[Model], names: tuple[str, ...], alias: str) -> tuple[str, list[Any]]:
    quote, options = connections[alias].ops.quote_name, model._meta
    fields: list[Any] = [*map(options.get_field, names), options.pk]
    *changes, key = (f"{quote(field.column)} = %s" for field in fields)
    return f"UPDATE {quote(options.db_table)} SET {', '.join(changes)} WHERE {key}", fields


def _adapted(argument: object, connection: Any) -> Any:
    return _UUID.get_db_prep_value(argument, connection) if type(argument) is UUID else argument
