import pytest
from django.core.management import CommandError

from chatbot.knowledge.models import FAQ, FaqEntry
from contextmode.services import revisions

TABLE = "question,answer\nShipping?,Free\nPostage?,Free\nReturns?,30 days\n"
PAGE = """---
layout: page
---
# Policies
We keep it simple.
## Shipping
### Costs
Free over $50.
```
# no heading
```
##退货
### Costs
免费。
"""


def entries():
    return [(entry.phrasings, entry.answer) for entry in FaqEntry.objects.order_by("id")]


def test_rows_with_the_same_answer_are_phrasings_of_one_entry(load_faq):
    load_faq(TABLE)
    assert entries() == [(["Shipping?", "Postage?"], "Free"), (["Returns?"], "30 days")]


def test_a_second_import_changes_nothing(load_faq):
    load_faq(TABLE)
    token = revisions.current(FAQ)
    assert "2 unchanged" in load_faq(TABLE)
    assert revisions.current(FAQ) == token is not None


def test_a_new_answer_replaces_the_old_and_keeps_its_other_phrasings(load_faq):
    load_faq(TABLE)
    load_faq("question,answer\nshipping?,$5\n")
    assert entries()[0] == (["Shipping?", "Postage?"], "$5")


def test_a_phrasing_moves_to_its_new_answer(load_faq):
    load_faq(TABLE)
    load_faq("question,answer\nPostage?,30 days\n")
    assert entries() == [(["Shipping?"], "Free"), (["Returns?", "Postage?"], "30 days")]


def test_excels_unicode_text_is_a_table(load_faq):
    load_faq("问题\t相似问题1\t答案\n包邮吗\t有运费吗\t包邮\n".encode("utf-16"), name="faq.txt")
    assert entries() == [(["包邮吗", "有运费吗"], "包邮")]


def test_a_missing_answer_is_named_with_its_row(load_faq):
    with pytest.raises(CommandError, match="Row 5: “Gifts"):
        load_faq(TABLE + "Gifts?,\n")
    assert entries() == []


def test_a_markdown_page_is_split_by_heading(load_faq):
    load_faq(PAGE, name="terms.md")
    assert entries() == [
        (["Policies"], "We keep it simple."),
        (["Shipping – Costs"], "Free over $50.\n```\n# no heading\n```"),
        (["退货 – Costs"], "免费。"),
    ]


def test_a_text_page_is_split_by_heading(load_faq):
    load_faq(
        "Our terms\n\nShipping\nFree.\n\nEU: 3 days\n二、退货\n七天无理由。\n", name="terms.txt"
    )
    assert entries() == [(["Shipping"], "Free.\n\nEU: 3 days"), (["退货"], "七天无理由。")]


def test_a_section_that_left_its_page_is_removed(load_faq):
    load_faq(TABLE)
    load_faq("# Gifts\nWrapped.\n# Repairs\nFree.\n", name="terms.md")
    assert "removed: 1" in load_faq("# Gifts\nWrapped for $2.\n", name="terms.md")
    assert entries()[2:] == [(["Gifts"], "Wrapped for $2.")]


def test_the_export_imports_back(run, load_faq):
    load_faq(PAGE, name="terms.md")
    FaqEntry.objects.create(questions="=A?\r\nB?", answer="- one\r\n- two", visible=False)
    export = run("export_faq")
    assert "4 unchanged" in load_faq(export)
    FaqEntry.objects.all().delete()
    load_faq(export)
    assert run("export_faq") == export.replace("one\r\n", "one\n")
