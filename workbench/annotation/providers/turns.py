"""A local model's turn in tokens: the prompt in its chat template, and what may follow it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from jinja2 import TemplateError

from workbench.annotation.parsing import reasoning
from workbench.annotation.providers.next_token import Tokens, common_length

PROMPT_GAP, ANSWER_GAP = "\x00prompt\x00", "\x00answer\x00"


class Turns:
    """`answers_apart` is true of an encoder-decoder model, whose answer does not continue the prompt."""

    def __init__(self, tokenizer: Any, answers_apart: bool) -> None:
        self._tokenizer = tokenizer
        self.is_chat = bool(tokenizer.chat_template) and not answers_apart
        self._head, self._tail = "", "" if answers_apart else "\nAnswer:"
        if self.is_chat:
            self._head, self._tail = self._chat_wrapper()

    def _rendered(self, *contents: str) -> str:
        turns = [
            {"role": role, "content": text}
            for role, text in zip(("user", "assistant"), contents, strict=False)
        ]
        options = {"tokenize": False, "add_generation_prompt": len(turns) == 1, "enable_thinking": False}
        return str(self._tokenizer.apply_chat_template(turns, **options))

    def _chat_wrapper(self) -> tuple[str, str]:
        """What stands before and after a prompt, up to the answer and past any place for reasoning."""
        head, tail = self._rendered(PROMPT_GAP).split(PROMPT_GAP)
        if closing := reasoning.closing(tail):
            return head, tail + closing
        with suppress(TemplateError):  # A finished turn shows if the answer has a channel of its own.
            finished, found, _ = self._rendered(PROMPT_GAP, ANSWER_GAP).partition(ANSWER_GAP)
            longer = finished.partition(PROMPT_GAP)[2]
            if found and longer.startswith(tail) and longer.strip() != tail.strip():
                return head, longer
        return head, tail

    def prompt(self, prompt: str) -> Tokens:
        encode, special = self._tokenizer.encode, self._tokenizer.all_special_tokens
        if self.is_chat and any(token in prompt for token in special):  # They must stay mere text.
            inner = encode(prompt, add_special_tokens=False, split_special_tokens=True)
            head, tail = (encode(part, add_special_tokens=False) for part in (self._head, self._tail))
            return (*head, *inner, *tail)
        whole = self._head + prompt + self._tail
        return tuple(
            encode(whole, add_special_tokens=not self.is_chat, split_special_tokens=not self.is_chat)
        )

    def answer(self, text: str) -> Tokens:
        """The tokens of a text where it follows the prompt."""
        space = " " if text and self._tail and not self.is_chat else ""
        texts = [self._tail, self._tail + space + text]
        before, after = self._tokenizer(texts, add_special_tokens=False).input_ids
        return tuple(after[common_length(before, after) :])

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens)).strip()


class Spellings:
    """The tokens of each value of a scale, where it follows `lead` in the answer."""

    def __init__(self, turns: Turns, names: Sequence[str], lead: str = "") -> None:
        self.lead = turns.answer(lead)
        self.values = [turns.answer(f"{lead} {name}".strip())[len(self.lead) :] for name in names]
        self.stems = sorted({spelling[:end] for spelling in self.values for end in range(len(spelling))})
        """The unfinished spellings, after each of which the next token's probabilities are needed."""

    def chances(self, after: Mapping[Tokens, Mapping[int, float]]) -> list[float]:
        """Each value's probability. That of 1 does not include those of 10 and 100, which start alike."""
        chances: dict[Tokens, float] = {}
        for spelling in sorted(self.values, key=len, reverse=True):
            started = math.exp(sum(after[spelling[:at]][token] for at, token in enumerate(spelling)))
            longer = sum(chance for other, chance in chances.items() if other[: len(spelling)] == spelling)
            chances[spelling] = max(started - longer, 0)
        return [chances[spelling] for spelling in self.values]
