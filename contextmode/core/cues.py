"""The words by which the engine tells what a message is doing, by language."""

import re

from contextmode.core.language import fold

_SAID = (
    "say|said|tell|told|give|gave|given|mention|mentioned|provide|provided|ask|asked|choose|chose"
    "|pick|picked|decide|decided|settle|settled|share|shared|leave|left|type|typed|state|stated"
)
_LOOKING_BACK = {
    "en": [
        r"\b(?:did|didn't|had|was|wasn't) (?:i|we)\b",
        rf"\b(?:have|haven't) (?:i|we) (?:\w+ )?(?:{_SAID})\b",
        r"\b(?:i|we|you)(?:'ve|'d| have| had)? (?:\w+ )?"
        r"(?:said|told|gave|given|mentioned|provided|asked|chose|picked|shared|quoted|wanted)\b",
        r"\b(?:remind me|remember|recall|on file|on record|noted down|written down|recap)\b",
        r"\b(?:what|which|who)(?:'s|s| is| are| was| were) my\b",
        r"\b(?:what|which)(?: \w+){1,3} (?:is|are|was|were) (?:my|our)\b",
        r"\b(?:what|which|who|where)(?: \w+){0,3} (?:am i|were we|are we (?:talking|discussing))\b",
        r"\b(?:what|which|when|where|how m\w+)(?: \w+){0,3} (?:was|were) (?:it|that|the)\b",
        r"\b(?:what|which)(?: \w+){0,2} do i (?:\w+ ){1,2}(?:as|with|by|under)\b",
        r"\bwho\b[^.?!]{0,20}\byou(?:'re| are)? (?:speak|talk|chatt)ing (?:to|with)\b",
        r"\b(?:what|which)(?: \w+){0,2} (?:do i (?:have(?! to)|use|own|like|prefer)|can't i)\b",
        r"\b(?:how (?:old|tall|big) is my|when do i (?:need|want) it)\b",
        r"\bwhere is my \w+ (?:going|being)\b",
        r"\bi(?:'ve| have)? (?:forg[oe]t(?:ten)?|lost track|can't remember)\b",
        r"\b(?:repeat|read back|read me|confirm|tell me|know|have|got) my\b",
        r"\b(?:earlier|previously|last time|read (?:it |that |me )?back)\b",
        r"\b(?:about me|(?:have|got) for me)\b",
        r"\b(?:what|which|where|when|who|how much|how many)\b[^.?!]{0,60}\bagain\b",
        r"\bsame (?:\w+ )?as before\b",
    ],
    "zh": [
        r"之前(?:我|说|提|给|留|的|那|问|想|要|选|定|告诉|跟|和)|(?:我|你|您)们?(?:之前|以前|前面|开始|原来)",
        r"先前|刚才|刚刚|上次|上回|早先|一开始|最开始|最初|前面[说提]|来着|记得|记不记得|记下|记的|记录的",
        r"[说提讲给留问发报]过|告诉过|提到|提醒我|再说一[遍次下]|重复一|复述|回顾|回忆|我忘了|核对|念一[遍下]",
        r"我[^，。？！,?]{1,5}的[^，。？！,?]{1,8}[是叫](?:什么|啥|哪|多少|几)",
        r"我[^，。？！,?]{0,2}的(?:那|是)[^，。？！,?]{0,8}(?:什么|啥|哪|多少|几)",
        r"我[^，。？！,?]{0,3}(?:说|留|给|填|报|选|定|提供|告诉|要|想)[你您]?[^，。？！,?]{0,2}的[^，。？！,?]{0,10}(?:什么|啥|哪|多少|几)",
        r"我的[^，。？！,?]{1,8}(?:是|为|在)(?:什么|啥|哪|多少|几)",
        r"我(?:喜欢|不喜欢|不能[吃碰用穿]|穿|用的是)(?:什么|啥|哪|多大)|我(?:啥|什么)时候要",
        r"哪个(?:电话|号码|邮箱)(?:找|联系)我",
        r"我(?:叫|姓)(?:什么|啥)|我是谁|我对[^，。？！,?]{0,2}(?:什么|啥)",
        r"我[^，。？！,?]{0,4}(?:决定|打算|选择|选了|要了|定了)[^，。？！,?]{0,8}(?:还是|什么|啥|哪|多少|几|怎么)",
    ],
}
_QUESTION = {
    "en": [
        r"\?",
        r"^\W*(?:what|which|where|when|who|why|how|do|does|did|is|are|was|can|could|will|would)\b",
        r"\b(?:remind|tell) me\b|\b(?:repeat|recap|read back|confirm)\b",
    ],
    "zh": [
        r"吗|么|呢|啥|哪|谁|多少|多久|几|如何|是否|还是|来着|(.)[不没]\1|提醒我|重复|复述|再说|告诉我"
    ],
}
_PERSONAL = {
    "en": [
        r"\b(?:i'm|i am|i have|i need|i prefer|i can't|i cannot|my|our|must|never|allergic)\b",
        r"\b(?:important|remember|urgent|complain\w*|broken|damaged|wrong)\b",
    ],
    "zh": [
        r"我[的家是对有想要需]|我决定|必须|一定|千万|不能|不要|过敏|记住|重要|着急|投诉|坏了|破损|错了"
    ],
}


def _in_any_language(patterns: dict[str, list[str]]) -> re.Pattern[str]:
    return re.compile("|".join(each for language in patterns.values() for each in language))


_looking_back, _question, _personal = map(_in_any_language, (_LOOKING_BACK, _QUESTION, _PERSONAL))


def looks_back(text: str) -> bool:
    """Whether `text` points to something said earlier: "which address did I give?"."""
    return _looking_back.search(fold(text)) is not None


def is_question(text: str) -> bool:
    return _question.search(fold(text)) is not None


def is_personal(text: str) -> bool:
    """Whether `text` tells of the customer's own needs or troubles."""
    return _personal.search(fold(text)) is not None
