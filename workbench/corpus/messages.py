"""The texts of one chat message, in the spellings of the common providers and training tools."""

import json
import re
from typing import Any

TOOL = "tool"
ROLES = {
    **dict.fromkeys(["user", "human", "prompter"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "chatbot", "bot", "model", "ai"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys([TOOL, "function", "function_call", "function_response", "observation"], TOOL),
    **dict.fromkeys(["tool_call", "tool_response", "ipython"], TOOL),
}
ROLE_KEYS = ("role", "from", "speaker")
TEXT_KEYS = ("content", "value", "text", "parts")
REASONING_KEYS = (
    *("reasoning", "reasoning_content", "reasoningContent", "reasoning_text", "reasoningText"),
    *("reasoning_details", "thinking", "thinking_content", "thinking_blocks", "think", "thought", "thoughts"),
    *("chain_of_thought", "cot", "analysis", "summary", "tool_plan"),
)
SAID_KEYS = (*REASONING_KEYS, "refusal")
"""What a speaker says or thinks, beside the text."""
TOOL_KEYS = (
    *("tool_calls", "function_call", "functionCall", "functionResponse", "function_response"),
    *("toolUse", "toolResult"),
)
BESIDE_KEYS = {*SAID_KEYS, *TOOL_KEYS}
KNOWN_KEYS = {*ROLE_KEYS, *BESIDE_KEYS, "content"}
TOOL_TYPE = re.compile("tool|function")
OTHER_TYPE = re.compile(f"{TOOL_TYPE.pattern}|image|audio|video|file|redacted|encrypted")
"""The type of a part that the speaker did not say."""
PROSE_WORDS = 4


def _first(entry: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if entry.get(key) is not None:
            return entry[key]
    return None


def speaker_of(entry: dict[str, Any]) -> str | None:
    """Who speaks, if the object is a message."""
    speaker = _first(entry, ROLE_KEYS)
    if not isinstance(speaker, str):
        return None
    has_text = not entry.keys().isdisjoint(TEXT_KEYS)
    return speaker if has_text or (speaker.lower() in ROLES and not BESIDE_KEYS.isdisjoint(entry)) else None


def read_message(message: dict[str, Any]) -> tuple[str, list[str], dict[str, str]]:
    """What the speaker thought and said, the message's tool calls and results, and any other prose by key."""
    tools: list[str] = []
    said = _said(message, tools)
    others = {}
    for key, value in message.items():
        if key not in KNOWN_KEYS and _is_prose(value) and value.strip() not in said:
            others[key] = value.strip()
    return said, tools, others


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and len(value.split(maxsplit=PROSE_WORDS)) >= PROSE_WORDS


def _said(entry: dict[str, Any], tools: list[str]) -> str:
    """An object's reasoning, then its text. Reasoning that is given in two spellings counts once."""
    text = _content(_first(entry, TEXT_KEYS), tools)
    if BESIDE_KEYS.isdisjoint(entry):
        return text
    for key in reversed(SAID_KEYS):
        # Gemini only marks a part, with `thought: true`.
        has_text = not isinstance(entry.get(key), bool | None)
        if has_text and (thought := _content(entry[key], tools)) not in text:
            text = f"{thought}\n{text}".strip()
    tools += [_as_json(entry[key]) for key in TOOL_KEYS if _is_filled(entry.get(key))]
    return text


def _content(value: Any, tools: list[str]) -> str:
    """The text of a string, a part or a list of parts. That of tools goes to `tools`."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict):
        kind = value.get("type") or "text"
        if kind != "text" and OTHER_TYPE.search(str(kind)):
            if TOOL_TYPE.search(str(kind)):
                tools.append(_as_json(value))
            return ""
        return _said(value, tools)
    if _is_list(value):
        return "\n".join(filter(None, [_content(part, tools) for part in value]))
    return "" if value is None else str(value).strip()


def _is_list(value: Any) -> bool:
    """pandas gives lists as NumPy arrays."""
    return isinstance(value, (list, tuple)) or bool(getattr(value, "shape", None))


def _is_filled(value: Any) -> bool:
    return bool(len(value) if _is_list(value) else value)


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
