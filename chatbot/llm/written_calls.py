"""Reads tool calls that a model wrote as text, where its server did not parse them."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from chatbot.languages import lexicon
from chatbot.llm.markers import tag
from chatbot.llm.tool_calls import MAX_ARGUMENT_CHARACTERS, MAX_CALLS

# A call's name and arguments, as in the `function` of a real one.
Function = dict[str, Any]

CALL_TAGS = lexicon.words("endpoints", "call_tags")
# What chat templates put in front of a call.
MARKER = re.compile(
    r"<[|｜]?(?:\w{1,12}[:｜]{1,2})?(?:tool[_▁]?(?:call|use|code)|function|invoke|python_tag)"
    rf"|```tool_|\bto=functions\.|{tag(CALL_TAGS)}"
)
_PARAMETER = re.compile(
    r"(?:parameter(?:=| name=\")|<arg_key>)(\w{1,64})[^>]{0,64}>(?:\s{0,9}<arg_value>)?([^<]*)"
)
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")
_NAME_KEYS = ("name", "function", "tool", "tool_name", "action")
# A failed parse costs the text's length, so the number of tries is bounded.
_MAX_TRIES = 3 * MAX_CALLS
_DECODER = json.JSONDecoder(strict=False)


def written_calls(text: str, names: Collection[str]) -> list[Function]:
    """The calls in `text`: JSON that has a call's shape, or one of `names` with its arguments."""
    shaped = [call for value, _, _ in json_objects(text) for call in _shaped(value, names)]
    return shaped or list(_named(text, names))


def json_objects(text: str) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each outermost JSON object, with its start and end."""
    end = 0
    for _ in range(_MAX_TRIES):
        if (start := text.find("{", end)) < 0:
            return
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield value, start, end


def _shaped(value: object, names: Collection[str], depth: int = 4) -> Iterator[Function]:
    if isinstance(value, dict):
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        key = next((key for key in _ARGUMENT_KEYS if key in value), None)
        if name and (key or name in names):
            beside = {k: v for k, v in value.items() if v != name and k != "type"}
            yield {"name": name, "arguments": value[key] if key else beside}
            return
        if value and all(key in names for key in value):
            yield from ({"name": key, "arguments": each} for key, each in value.items())
            return
        value = list(value.values())
    if isinstance(value, list) and depth:
        for each in value:
            yield from _shaped(each, names, depth - 1)


def _named(text: str, names: Collection[str]) -> Iterator[Function]:
    if not names:
        return
    # A name may be an ordinary word ("recall"), so it counts only beside a call's punctuation.
    name = "|".join(map(re.escape, names))
    pattern = rf"(?<=[\"=>\].])({name})\b(?! \w)|\b({name})(?=\(| ?\{{|\nAction)"
    _, *parts = re.split(pattern, text, maxsplit=MAX_CALLS + 1, flags=re.ASCII)
    for marked, plain, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield {"name": marked or plain, "arguments": _arguments(rest[:MAX_ARGUMENT_CHARACTERS])}


def _arguments(text: str) -> object:
    """The arguments that follow a name. If they are broken, the text that stands for them."""
    if text.startswith("("):
        return _keywords(text)
    if tagged := _PARAMETER.findall(text):
        return {key: _tagged_value(value.strip()) for key, value in tagged}
    if (start := text.find("{")) < 0:
        return {}
    first = next(json_objects(text), None)
    return first[0] if first and first[1] == start else text[start:]


def _tagged_value(text: str) -> object:
    """Only a list or an object is parsed: "20240101" may be an order's id, and not a number."""
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _keywords(text: str) -> object:
    """Python's notation, `(query="mug")`. It is parsed, never run."""
    for closing in list(re.finditer(r"\)", text))[:_MAX_TRIES]:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            match ast.parse(f"f{text[: closing.end()]}", mode="eval").body:
                case ast.Call(args=[ast.Dict() as only], keywords=[]):
                    return json.dumps(ast.literal_eval(only), ensure_ascii=False)
                case ast.Call(args=[], keywords=keywords):
                    found = {each.arg: ast.literal_eval(each.value) for each in keywords}
                    return json.dumps(found, ensure_ascii=False)
    return text
