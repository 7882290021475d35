"""The engine's own words in a prompt, by language."""

from dataclasses import dataclass

from contextmode.core.language import Language


@dataclass(frozen=True)
class Wording:
    tags: dict[str, str]
    speakers: dict[str, str]
    origins: dict[str, str]
    bounds: dict[str, str]
    typed: str
    changed: str
    confirm: str
    carried: str
    missing: str
    outdated: str
    last_chat: str
    from_staff: str
    ages: tuple[str, str, str]


WORDING: dict[Language, Wording] = {
    "en": Wording(
        tags={
            "instructions": "[Instructions]",
            "summary": "[Conversation summary]",
            "facts": "[Key facts]",
            "recalled": "[Earlier messages]",
        },
        speakers={"customer": "Customer", "bot": "Assistant", "staff": "Staff"},
        origins={"image": "as a vision model saw it", "edit": "corrected by hand"},
        bounds={"min": "at least", "max": "at most"},
        typed="typed as {text}",
        changed="changed; no longer {values}",
        confirm="ask the customer to confirm this change",
        carried="from another chat, {age}",
        missing="Still missing: {slots}",
        outdated="outdated, since changed: {slots}",
        last_chat="Their last chat, {age}: {gist}",
        from_staff="(Staff) {text}",
        ages=("today", "yesterday", "{days} days ago"),
    ),
    "zh": Wording(
        tags={
            "instructions": "[指令]",
            "summary": "[历史摘要]",
            "facts": "[关键事实]",
            "recalled": "[早先消息]",
        },
        speakers={"customer": "客户", "bot": "助手", "staff": "人工客服"},
        origins={"image": "视觉模型的描述", "edit": "已人工更正"},
        bounds={"min": "至少", "max": "至多"},
        typed="原话{text}",
        changed="已更改，不再是{values}",
        confirm="请向客户确认此更改",
        carried="来自{age}的另一次对话",
        missing="尚未提供：{slots}",
        outdated="已过时，之后已更改：{slots}",
        last_chat="上次对话（{age}）：{gist}",
        from_staff="（人工客服）{text}",
        ages=("今天", "昨天", "{days}天前"),
    ),
}
