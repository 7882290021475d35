"""The slots and rules that a new installation starts with."""

import tomllib
from importlib.resources import files
from typing import Any

from contextmode.core.extraction.records import rule_from_dict, slot_from_dict
from contextmode.core.extraction.rules import Rule
from contextmode.core.slots import Slot


def default_slots() -> list[Slot]:
    return [slot_from_dict(record) for record in _read("slots")]


def default_rules() -> list[Rule]:
    return [rule_from_dict(record) for record in _read("rules")]


def _read(name: str) -> Any:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))[name]
