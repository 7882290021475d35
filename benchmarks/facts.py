"""Scores the default rules on JSONL files of cases, labelled messages or conversations.

    python benchmarks/facts.py [--misses] [--speed] FILE...

docs/facts.md describes the formats and what counts as right.
"""

import argparse
import json
import re
import statistics
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from contextmode.core.extraction.engine import RuleSet
from contextmode.core.extraction.findings import Finding, Situation
from contextmode.defaults import default_rules, default_slots

Row = dict[str, Any]

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)
RULES = RuleSet(default_slots(), default_rules())
CARRIERS = {
    "en": [
        "{}",
        "Please ship it to {}.",
        "my new address is {} thanks",
        "can you deliver to {} by Friday?",
        "I moved, so send 2 of them to {} and call me when it arrives",
        "Hi! We live at {}, is that in your delivery area?",
        "{} is where it should go",
    ],
    "zh": [
        "{}",
        "我的收货地址是{}。",
        "麻烦寄到{}谢谢",
        "地址改成{}吧",
        "我住在{}明天能送到吗",
        "帮我发到{}电话13912345678",
        "{}这个地址能配送吗",
    ],
}
HOSTILE = [
    "1", "1 ", "1,", "一", "a", "a.", "a@", "$1-",
    "12 Oak ", "路1号", "订单号1234 ", "refund ", "3/8 ", "A ", "ﷺ",
]  # fmt: skip


@dataclass(frozen=True)
class Outcome:
    group: str
    right: bool
    detail: str


def replay(messages: list[Row]) -> Iterator[tuple[int, tuple[Finding, ...], dict[str, str]]]:
    """Each customer message's index and findings, and the values that stand after it."""
    standing: dict[str, str] = {}
    said: list[str] = []
    for index, message in enumerate(messages):
        if message["role"] != "user":
            follows_bot = index and messages[index - 1]["role"] != "user"
            said = [*(said if follows_bot else []), message["content"]]
            continue
        situation = Situation(NOW, "\n".join(said), dict(standing))
        found = RULES.extract(message["content"], situation)
        for finding in (*found.retractions, *found.findings):
            standing.pop(finding.slot, None)
        standing |= {finding.slot: finding.value for finding in found.findings}
        yield index, found.findings, dict(standing)


def same(slot: str, found: str | None, expected: str | None) -> bool:
    if found is None or expected is None:
        return found == expected
    if slot == "phone":  # Labels are as typed, and values in E.164.
        ours, theirs = (re.sub(r"\D", "", number).lstrip("0") for number in (found, expected))
        return ours == theirs or (
            found.startswith("+")
            and ours[: -len(theirs)] + theirs == ours
            and len(ours) - len(theirs) <= 3
        )
    expected = unicodedata.normalize("NFKC", expected)
    return found.lower() == expected.lower() if slot == "email" else found == expected


def score_case(row: Row) -> Iterator[Outcome]:
    facts = next((standing for *_, standing in reversed(list(replay(row["messages"])))), {})
    right = all(same(slot, facts.get(slot), value) for slot, value in row["expect"].items())
    said = [message["content"] for message in row["messages"]]
    yield Outcome("", right, f"{said} gave {facts}, not {row['expect']}")


def score_conversation(row: Row) -> Iterator[Outcome]:
    """These labels are the words as typed, so a finding on the same words counts."""
    findings = {index: found for index, found, _ in replay(row["messages"])}
    for fact in row["facts"]:
        if fact["slot"] in RULES.slots:
            text, label = row["messages"][fact["message"]]["content"], fact["value"].lower()
            ours = [found for found in findings[fact["message"]] if found.slot == fact["slot"]]
            right = any(_covers(found, label) for found in ours)
            detail = f"{text!r} gave {[found.text for found in ours]}, not {label!r}"
            yield Outcome(fact["slot"], right, detail)


def _covers(found: Finding, label: str) -> bool:
    words = found.text.lower()
    # A label may take in a bound ("50元以下") or an article, which are no part of the value.
    return label in words or (found.slot in ("amount", "date") and words in label)


def score_message(row: Row) -> Iterator[Outcome]:
    now = datetime.fromisoformat(row.get("reference_time") or NOW.isoformat())
    expected = row["expect"]
    bare_address = [(item["slot"], item["text"]) for item in expected] == [("address", row["text"])]
    carriers = CARRIERS[row.get("lang", "en")] if bare_address else ["{}"]
    for carrier in carriers:
        text = carrier.format(row["text"])
        findings = RULES.extract(text, Situation(now)).findings
        missed = [item for item in expected if not any(_fits(found, item) for found in findings)]
        extra = [
            found
            for found in findings
            if found.slot in row["checks"] and not any(_fits(found, item) for item in expected)
        ]
        values = [(found.slot, found.value) for found in findings]
        detail = f"{text!r} gave {values}, not {[item['value'] for item in expected]}"
        yield Outcome(row.get("subset") or "", not missed and not extra, detail)


def _fits(found: Finding, item: Row) -> bool:
    others = item.get("also_accept") or []
    readings = [item["value"], *([others] if isinstance(others, str) else others)]
    return found.slot == item["slot"] and any(
        same(found.slot, found.value, reading) for reading in readings
    )


def score(row: Row) -> Iterator[Outcome]:
    if "facts" in row:
        return score_conversation(row)
    return score_case(row) if "messages" in row else score_message(row)


def cpu_milliseconds(text: str, previous: str = "") -> float:
    def once() -> float:
        started = time.thread_time()
        RULES.extract(text, Situation(NOW, previous))
        return (time.thread_time() - started) * 1000

    return min(once() for _ in range(3))


def report_speed(rows: list[Row]) -> None:
    turns = [(row["text"], "") for row in rows if "text" in row]
    for messages in (row["messages"] for row in rows if "messages" in row):
        said = ["", *(message["content"] for message in messages)]
        turns += [(m["content"], said[i]) for i, m in enumerate(messages) if m["role"] == "user"]
    times = sorted(cpu_milliseconds(*turn) for turn in turns)
    print(f"{len(times)} messages: median {statistics.median(times):.2f} ms of CPU, ", end="")
    print(f"95th percentile {times[len(times) * 95 // 100]:.2f} ms")
    question = "What is your name, order number, phone number, address and budget? How many?"
    for piece in HOSTILE:
        costs = [cpu_milliseconds((piece * size)[:size], question) for size in (1000, 2000, 4000)]
        print(f"{piece!r:16} 1,000, 2,000, 4,000 characters:", *(f"{ms:6.1f} ms" for ms in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each case that is wrong")
    parser.add_argument("--speed", action="store_true", help="time the rules, hostile input too")
    arguments = parser.parse_args()
    everything = []
    for path in arguments.files:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        rows = [json.loads(line) for line in lines if line.strip()]
        everything += rows
        groups = defaultdict(list)
        for outcome in (outcome for row in rows for outcome in score(row)):
            groups[outcome.group].append(outcome.right)
            if arguments.misses and not outcome.right:
                print("  miss:", outcome.group, outcome.detail)
        for group, results in sorted(groups.items()):
            right, count = sum(results), len(results)
            print(f"{path.name:28}{group:10}{right:5}/{count:<5}{right / count:7.1%}")
    if arguments.speed:
        report_speed(everything)


if __name__ == "__main__":
    main()
