"""Whatever a file holds, the outcome is a result or a refusal with a cause."""

import csv
from io import BytesIO, StringIO
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import xlsxwriter
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from chatbot.knowledge.exports import PRODUCT_COLUMNS, catalogue_csv, catalogue_jsonl, faq_csv
from chatbot.knowledge.importers.catalogue import plan_catalogue
from chatbot.knowledge.importers.errors import ImportRefusedError
from chatbot.knowledge.importers.faq import plan_faq
from chatbot.knowledge.importers.files import ImportFile
from chatbot.knowledge.importers.reports import report_of
from chatbot.knowledge.importers.sheets.dates import DateParser
from chatbot.knowledge.importers.sheets.prices import MAX_PRICE, PriceParser
from chatbot.knowledge.importers.sheets.tables import read_table
from chatbot.knowledge.models import FaqEntry, Product


def pieces(*choices):
    return st.lists(st.sampled_from(choices), max_size=8).map("".join)


PRICES = pieces(*"019.,' -/¥$元e+٣²", "000", "USD", "E+09", "99999999") | st.text(max_size=8)
DATES = pieces(
    *"19/.-: T年月日Z٣",
    "2027",
    "9999",
    "0001",
    "12",
    "31",
    "Apr",
    "PM",
    "+99",
    "EST",
    "2027-04-03 10:00",
)
CELLS = (
    st.sampled_from(["", "", "", "1", "1", "0"])
    | st.sampled_from(["", "1", "A", "B", "9.50", "2027-04-03", "-", "Total", "a: b", "<p></p>"])
    | st.sampled_from(["variation", "variant", "bundle", "id:1", "sku=A,size=S|sku=1", "99999999"])
)
HEADERS = [
    "name,sku,id,price,sale price,sale ends,stock,colour,status",
    "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Inventory Qty",
    "ID,Type,SKU,Name,Published,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)",
    "sku,name,product_type,price,special_price,categories,configurable_variations,store_view_code",
    ",".join(PRODUCT_COLUMNS[:7]),
]


@st.composite
def sheets(draw, headers):
    header = draw(st.sampled_from(headers)).split(",")
    odd = draw(st.sampled_from([CELLS, CELLS | PRICES | DATES]))
    likely = st.sampled_from(["", "1", "1", "0"])
    cells = (draw(st.sampled_from([likely, likely, odd])) for _name in header)
    rows = draw(st.lists(st.tuples(*cells), min_size=1, max_size=4))
    text = StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def outcome(read):
    """The result, or None for a refusal."""
    try:
        return read()
    except ImportRefusedError as error:
        refusal = str(error)
    assert refusal.strip()
    return None


def check_import(plan_file, name, data):
    """An accepted file can be saved and exported, and changes nothing the second time."""
    with transaction.atomic():
        if plan := outcome(lambda: plan_file(ImportFile(name, data))):
            report_of(plan, examples=5)
            plan.apply()
            assert len(list(catalogue_jsonl(Product.objects.all()))) == Product.objects.count()
            assert list(catalogue_csv(Product.objects.all())) + list(faq_csv(FaqEntry.objects))
            assert not plan_file(ImportFile(name, data)).writes
        transaction.set_rollback(True)


@given(PRICES, PRICES)
def test_a_price_is_in_range_or_refused(cell, other):
    amount = outcome(lambda: PriceParser([cell, other]).read(cell))
    assert amount is None or 0 <= amount < MAX_PRICE


@given(DATES | st.text(max_size=12))
def test_a_date_can_be_stored_or_is_refused(cell):
    moment = outcome(lambda: DateParser([cell], ZoneInfo("Asia/Shanghai")).end(cell))
    assert moment is None or moment.astimezone(ZoneInfo("UTC")).year >= 1899


@given(pieces(*',;\t"\n\r \x0b\x85\0a1', "name", "sep=", "\ufeff").map(str.encode) | st.binary())
def test_no_row_of_a_table_is_wider_than_its_header(data):
    if table := outcome(lambda: read_table(ImportFile("a.csv", data), {"name": "name"}.get)):
        assert not any(any(row.cells[len(table.headers) :]) for row in table.rows)


@given(data=sheets(HEADERS))
def test_any_product_sheet(db, data):
    check_import(plan_catalogue, "products.csv", data)


@given(data=sheets(["question,answer", "question,question 2,answer,policy page,visible"]))
def test_any_faq_sheet(db, data):
    check_import(plan_faq, "faq.csv", data)


@given(
    text=pieces("# ", "## ", "\n", "\n\n", "A", "b.", "---", "```", "一、", "**", "【", "】", ":"),
    name=st.sampled_from(["terms.md", "terms.txt"]),
)
def test_any_policy_page(db, text, name):
    check_import(plan_faq, name, text.encode())


def workbook_parts():
    data = BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "size", "price"])
        sheet.merge_range("A2:A3", "Shirt")
        sheet.write_column("B2", ["S", "L"])
        sheet.write_column("C2", [10, 12.5])
    with ZipFile(data) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


PARTS = workbook_parts()


@given(
    part=st.sampled_from(["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/workbook.xml"]),
    place=st.integers(0, 700),
    new=st.sampled_from([b"", b"0", b"9", b"Z", b"999999", b"<", b'"', b"e999"]),
    cut=st.just(0) | st.integers(0, 3000),
)
def test_any_damage_to_a_workbook(db, part, place, new, cut):
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        for name, content in PARTS.items():
            at = max(0, len(content) - place)
            archive.writestr(
                name, content[:at] + new + content[at + 1 :] if name == part else content
            )
    damaged = bytearray(data.getvalue())
    damaged[-1 - cut] ^= 0xFF if cut else 0
    check_import(plan_catalogue, "products.xlsx", bytes(damaged))
