"""Reads a product file into a plan."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from chatbot.knowledge.importers.comparison import CatalogueComparison
from chatbot.knowledge.importers.errors import (
    ImportRefusedError,
    UnknownColumnsError,
    offering_columns,
)
from chatbot.knowledge.importers.files import ImportFile, Progress
from chatbot.knowledge.importers.incoming import IncomingProduct
from chatbot.knowledge.importers.layouts import magento, own, plain, shopify, woocommerce
from chatbot.knowledge.importers.layouts.layout import SheetLayout
from chatbot.knowledge.importers.layouts.remarks import without_remarks
from chatbot.knowledge.importers.layouts.rows import RowParser
from chatbot.knowledge.importers.matching import without_repeats
from chatbot.knowledge.importers.plans import ImportPlan
from chatbot.knowledge.importers.roles import (
    IGNORE,
    KEY_ROLES,
    PRICE_ROLES,
    PRODUCT_ROLES,
    SPECIFICATION,
    Column,
)
from chatbot.knowledge.importers.sheets.columns import (
    Record,
    assign_roles,
    records,
    require_results,
)
from chatbot.knowledge.importers.sheets.dates import DateParser
from chatbot.knowledge.importers.sheets.prices import PriceParser, looks_like_a_price
from chatbot.knowledge.importers.sheets.privacy import header_key
from chatbot.knowledge.importers.sheets.tables import read_table
from chatbot.knowledge.importers.sheets.units import PriceUnit, split_unit, unit_in_titles
from chatbot.knowledge.models import CATALOGUE
from chatbot.shop.models import current_shop
from contextmode.core.text.normalise import fold, has_han
from contextmode.services import revisions

# The first that fits is used.
LAYOUTS = (own.LAYOUT, shopify.LAYOUT, woocommerce.LAYOUT, magento.LAYOUT, plain.LAYOUT)


def plan_catalogue(file: ImportFile, progress: Progress | None = None) -> ImportPlan:
    """What importing the file would change, without writing. May raise `ImportRefusedError`."""
    columns, products = _read(file)
    plan = ImportPlan(CATALOGUE, revisions.current(CATALOGUE), file.notes, columns)
    with offering_columns(columns):
        CatalogueComparison(plan, file.options).compare(products, progress, list_missing=True)
    return plan


def _read(file: ImportFile) -> tuple[list[Column], list[IncomingProduct]]:
    mapping = {fold(header): role for header, role in file.options.mapping.items()}

    def role_of(cell: str) -> str | None:
        known = (layout.headers.role(cell) for layout in reversed(LAYOUTS))
        return mapping.get(fold(cell)) or next(filter(None, known), None)

    sheet = read_table(file, role_of)
    keys = set(map(header_key, sheet.main_headers))
    layout = next(layout for layout in LAYOUTS if layout.fits(keys))
    if layout is not plain.LAYOUT:
        sheet = replace(sheet, headers=sheet.main_headers)
    columns = assign_roles(sheet, layout.headers, layout.other, file.options.mapping, PRODUCT_ROLES)
    rows = records(sheet, columns)
    with offering_columns(columns):
        _require_essentials(columns, mapping)
        if layout is not own.LAYOUT:
            rows = without_remarks(rows, file.notes, keep_headings=layout is plain.LAYOUT)
        require_results(rows, columns)
        units = _price_units(columns, sheet.titles, mapping, file.notes)
        products = layout.read(rows, _parser(rows, layout, units, file))
        if not products:
            raise ImportRefusedError(_("There are no products under the header."))
        if layout is not own.LAYOUT:
            products = without_repeats(products, file.notes)
    _describe(layout, columns, file.notes)
    return columns, products


def _require_essentials(columns: list[Column], mapped: Collection[str]) -> None:
    roles = {column.role for column in columns}
    if roles.isdisjoint(KEY_ROLES):
        raise UnknownColumnsError(
            _("No column is known to hold the product's name. The headers are: %(headers)s.")
            % {"headers": _headers(columns)}
        )
    suspects = [
        column
        for column in columns
        if column.role in {SPECIFICATION, IGNORE} and fold(column.header) not in mapped
        if looks_like_a_price(column.example)
    ]
    if suspects and "name" in roles and roles.isdisjoint(PRICE_ROLES):
        raise UnknownColumnsError(
            _("No column is known to hold the price. Say what these hold: %(headers)s.")
            % {"headers": _headers(suspects)}
        )


def _price_units(
    columns: list[Column], titles: list[str], mapped: Collection[str], notes: list[str]
) -> dict[str, PriceUnit]:
    """A header's own unit comes before the one in a title."""
    units, general = {}, unit_in_titles(titles)
    headers = {column.role: column.header for column in columns}
    for role in filter(headers.__contains__, PRICE_ROLES):
        unit = split_unit(headers[role])[1]
        if not unit.currencies and unit.scale == 1 and not unit.is_doubtful:
            unit = general if general != PriceUnit() else unit
        details = {"header": headers[role], "scale": f"{unit.scale:f}"}
        if unit.is_doubtful and fold(headers[role]) not in mapped:
            problem = _(
                "The unit of “%(header)s” is not understood. Write the prices in whole currency "
                "units, or say that the column holds them as they stand."
            )
            raise UnknownColumnsError(problem % details)
        if unit.unknown:
            unit = unit._replace(scale=Decimal(1))
            notes.append(_("The prices under “%(header)s” were read as they stand.") % details)
        elif unit.scale != 1:
            notes.append(_("The prices under “%(header)s” were multiplied by %(scale)s.") % details)
        units[role] = unit
    return units


def _parser(
    rows: list[Record], layout: SheetLayout, units: dict[str, PriceUnit], file: ImportFile
) -> RowParser:
    options = file.options
    chinese = rows and any(has_han(column.header) for column in rows[0].columns.get("price", ()))
    prices = PriceParser(
        (row[role] for row in rows for role in PRICE_ROLES),
        options.decimal_mark or ("." if layout is own.LAYOUT else ""),
        layout.decimal_mark or ("." if chinese else ""),
        thousandths=bool(layout.decimal_mark),
    )
    dates = DateParser(
        (row[role] for row in rows for role in ("sale_starts", "sale_ends", "other_date")),
        current_shop().zone,
        options.date_order,
        layout.date_order,
    )
    return RowParser(prices, units, dates, file.notes)


def _describe(layout: SheetLayout, columns: list[Column], notes: list[str]) -> None:
    notes.insert(0, _("Layout: %(layout)s.") % {"layout": layout.name})
    filled = [column for column in columns if column.example]
    if shown := [column for column in filled if column.role == SPECIFICATION]:
        notes.append(
            _("Specifications, which customers can be told: %(headers)s.")
            % {"headers": _headers(shown)}
        )
    if ignored := [column for column in filled if column.role == IGNORE]:
        notes.append(_("Columns left out: %(headers)s.") % {"headers": _headers(ignored)})


def _headers(columns: list[Column]) -> str:
    return ", ".join(column.header[:60] for column in columns)
