"""What the assistant says to models and to customers, read from one file for each language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from django.utils.translation import get_language

from contextmode.core.language import Language

# Django's names for the languages.
LOCALES: dict[Language, str] = {"en": "en", "zh": "zh-hans"}


def reader_language() -> Language:
    """That of the page being served."""
    return "zh" if get_language().startswith("zh") else "en"


@cache
def wording(language: Language) -> dict[str, Any]:
    path = files("chatbot.assistant").joinpath("languages", f"{language}.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def cues(name: str) -> tuple[str, ...]:
    """Customers mix languages, so cue words count in any."""
    return (*wording("en")["cues"][name], *wording("zh")["cues"][name])
