"""Keeps a model's markup out of its reply: written tool calls, JSON envelopes, special tokens."""

import re
from functools import lru_cache

from chatbot.languages import lexicon
from chatbot.llm.chunks import storable
from chatbot.llm.markers import markers_or_tags
from chatbot.llm.written_calls import CALL_TAGS, MARKER, Function, json_objects, written_calls

# What markup begins with, besides the tag of a call. A shop's prose seldom holds any of these.
_OPENERS = (
    *("{", "[{", "[\n", "[ {", "```", "<|", "<｜", "</s>", "<eos>", "<turn|>"),
    *("<tool", "<function", "<invoke", "<minimax:", "<seed:", "<end_of_turn>", "<start_of_turn>"),
)
_OWN_HEADER = re.compile(
    r"\A(?:<\|(?:im_start|start|start_header_id)\|>assistant|<start_of_turn>model)"
)
_END_OF_TURN = re.compile(
    r"<[|｜](?:im_end|im_start|eo[mt]_id|end|return|user|observation|start_header_id"
    r"|end[_▁]?of[_▁]?(?:text|sentence|turn)\w{0,9})[|｜]>|<(?:end|start)_of_turn>|<turn\|>|<eos>"
    r"|</s>",
    re.IGNORECASE,
)
_SPECIAL_TOKEN = re.compile(r"<[|｜][\w▁]{1,40}[|｜]?>")
_FENCE_BEFORE, _FENCE_AFTER = re.compile(r"(?:```\w{0,9}|\[)\Z"), re.compile(r"\A\s*(?:```|\])")
_JSON = re.compile(r"(?:```\w{0,9}\s*)?(?:\[\s*)?\{\s*[\"'}]")
_ENVELOPE_KEYS = lexicon.words("endpoints", "envelope_keys")
_OBJECT_START = re.compile(r"\{\s*[\"']")
_PRIVATE_KEYS = (*_ENVELOPE_KEYS, *lexicon.words("endpoints", "reasoning_tags"))
_ENVELOPE_FIELD = re.compile(rf'[{{,]\s*"(?:{"|".join(_PRIVATE_KEYS)})"\s*:', re.IGNORECASE)


class MarkupFilter:
    """Passes text on until markup may begin, and holds the rest for `finish` to read whole."""

    def __init__(self, tool_names: frozenset[str]) -> None:
        self._names, self._openers = tool_names, _openers(tool_names)
        self._pattern = _opener_pattern(tool_names)
        self._holding = False
        self._held = ""
        # The visible reply so far.
        self.text = ""
        # The rest is set by `finish`.
        self.calls: list[Function] = []
        # An end-of-turn token came, so what the model wrote after it is dropped.
        self.ended = False
        # The kind of `ModelError`, if the markup cannot be read.
        self.failure = ""

    def feed(self, piece: str) -> str:
        self._held += piece
        if self._holding:
            return ""
        # The character before tells whether a name starts a word.
        before = self.text[-1:]
        opener = self._pattern.search(before + self._held, len(before))
        self._holding = bool(opener and (opener["name"] or opener[0] in self._openers))
        clear = opener.start() - len(before) if opener else len(self._held)
        shown, self._held = self._held[:clear], self._held[clear:]
        self.text += shown
        return shown

    def finish(self) -> str:
        is_markup = self._holding or MARKER.search(self._held)
        shown = self._read(self._held) if is_markup else self._held
        shown = shown if self.text else shown.lstrip()
        self.text += shown
        return shown

    def _read(self, held: str) -> str:
        held = self._own_turn(held if self.text else _OWN_HEADER.sub("", held))
        self.calls = storable(written_calls(held, self._names))
        if self.calls:
            return ""
        if MARKER.search(held):
            self.failure = "tool_call"
            return ""
        before, reply, after = _unwrapped(_SPECIAL_TOKEN.sub("", held).rstrip())
        opens_with_json = not self.text and _JSON.match(before.lstrip())
        if opens_with_json or _has_envelope(before) or _has_envelope(after):
            self.failure = "envelope"
            return ""
        return f"{before}{reply}{after}"

    def _own_turn(self, held: str) -> str:
        # `</s>` also closes HTML's strikethrough, as around an old price.
        struck_through = "<s>" in self.text or "<s>" in held
        for token in _END_OF_TURN.finditer(held):
            if not (struck_through and token[0] == "</s>"):
                self.ended = True
                return held[: token.start()]
        return held


@lru_cache(maxsize=32)
def _openers(tool_names: frozenset[str]) -> tuple[str, ...]:
    forms = ("{}(", "[{}(", "`{}(", "{}{{", "{} {{", "Action: {}")
    return (*_OPENERS, *(form.format(name) for name in sorted(tool_names) for form in forms))


@lru_cache(maxsize=32)
def _opener_pattern(tool_names: frozenset[str]) -> re.Pattern[str]:
    return markers_or_tags(_openers(tool_names), CALL_TAGS)


def _unwrapped(text: str) -> tuple[str, str, str]:
    """The text before the first envelope that holds a reply, that reply, and the text after."""
    for value, start, end in json_objects(text):
        if reply := _enveloped(value):
            before = _FENCE_BEFORE.sub("", text[:start].rstrip())
            return before, storable(reply), _FENCE_AFTER.sub("", text[end:])
    return text, "", ""


def _has_envelope(text: str) -> bool:
    """Whether `text` has JSON that is cut or broken, or that has the fields of an envelope."""
    edges = [0, *(at for _, start, end in json_objects(text) for at in (start, end)), len(text)]
    outside = zip(edges[::2], edges[1::2], strict=True)
    broken = any(_OBJECT_START.search(text, start, end) for start, end in outside)
    return broken or _ENVELOPE_FIELD.search(text) is not None


def _enveloped(value: object, depth: int = 3) -> str:
    if isinstance(value, dict) and depth:
        fields = {key.lower(): each for key, each in value.items()}
        found = (_enveloped(fields[key], depth - 1) for key in _ENVELOPE_KEYS if key in fields)
        return next(filter(None, found), "")
    return value.strip() if isinstance(value, str) else ""
