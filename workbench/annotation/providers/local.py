"""A Hugging Face model on this machine, read from its probabilities over the scale."""

import asyncio
import json
import math
from typing import Any

import torch
import transformers

from workbench import hub
from workbench.annotation.providers import Failure, Reply
from workbench.annotation.providers.next_token import NextToken, Tokens, common_length
from workbench.annotation.scale import Scale
from workbench.display import one_line
from workbench.encoding.onednn import has_bfloat16
from workbench.errors import UserError

GAP = "\x00prompt\x00"


def _placement(native: Any) -> tuple[str, torch.dtype]:
    """The best device, and the model's own precision where that device is quick at it."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if accelerator is None:
        quick = native == torch.bfloat16 and has_bfloat16()
        return "cpu", torch.bfloat16 if quick else torch.float32
    return accelerator.type, native if native in (torch.bfloat16, torch.float16) else torch.float32


class Local:
    def __init__(self, name: str, scale: Scale) -> None:
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self._device, self._dtype = _placement(config.dtype)
            kind: Any = transformers.AutoModelForCausalLM
            if config.is_encoder_decoder:
                kind = transformers.AutoModelForSeq2SeqLM
            elif not any(
                a.endswith(("CausalLM", "LMHeadModel", "Generation")) for a in config.architectures or ()
            ):
                raise ValueError("it is not a model that generates text")
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = kind.from_pretrained(name, dtype=self._dtype, trust_remote_code=False).to(self._device)
        except (OSError, ValueError, ImportError, torch.OutOfMemoryError) as error:
            raise UserError(
                f"Cannot load the model {name!r}: {one_line(str(error).splitlines()[0])}"
            ) from error
        self.width = 64 if self._device == "cpu" else 512
        self._version = "@".join(filter(None, [name, hub.commit(name)]))
        self._window: int = getattr(config.get_text_config(), "max_position_embeddings", None) or 2**14
        self._chat = bool(self._tokenizer.chat_template) and not config.is_encoder_decoder
        self._head, self._tail = self._wrapper(config.is_encoder_decoder)
        self._names = [f"{value:g}" for value in scale.values]
        self._spellings = [self._spelling(name) for name in self._names]
        self._stems = sorted({spelling[:end] for spelling in self._spellings for end in range(len(spelling))})
        self._wanted = sorted({token for spelling in self._spellings for token in spelling})
        if len(set(self._spellings)) < len(self._names):
            raise UserError(f"The tokenizer of {name} cannot tell the values of the scale apart.")
        self._next = NextToken(model, self._wanted)

    def _wrapper(self, answers_apart: bool) -> list[str]:
        """What stands before and after a prompt, up to the place of the answer."""
        if not self._chat:
            return ["", "" if answers_apart else "\nAnswer:"]
        turn = [{"role": "user", "content": GAP}]
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(self._tokenizer.apply_chat_template(turn, **options)).split(GAP)

    def _spelling(self, value: str) -> Tokens:
        """A value's tokens where it follows the prompt."""
        space = " " if self._tail and not self._chat else ""
        before, after = self._tokenizer(
            [self._tail, self._tail + space + value], add_special_tokens=False
        ).input_ids
        return tuple(after[common_length(before, after) :])

    def _encoded(self, prompt: str) -> Tokens:
        encode, special = self._tokenizer.encode, self._tokenizer.all_special_tokens
        if self._chat and any(token in prompt for token in special):  # They must stay mere text.
            inner = encode(prompt, add_special_tokens=False, split_special_tokens=True)
            head, tail = (encode(part, add_special_tokens=False) for part in (self._head, self._tail))
            return (*head, *inner, *tail)
        whole = self._head + prompt + self._tail
        return tuple(encode(whole, add_special_tokens=not self._chat, split_special_tokens=not self._chat))

    def applied(self) -> dict[str, Any]:
        return {
            "read_from": "probabilities over the scale",
            "device": self._device,
            "precision": str(self._dtype).removeprefix("torch."),
            "chat_template": self._chat,
            "transformers": transformers.__version__,
        }

    async def ask(self, prompts: list[str]) -> list[str]:
        try:
            return await asyncio.to_thread(self.rate, prompts)
        except torch.OutOfMemoryError:
            raise Failure("fatal", f"The model ran out of memory on {self._device}.") from None

    def rate(self, prompts: list[str]) -> list[str]:
        encoded = [self._encoded(prompt) for prompt in prompts]
        room = self._window - max(map(len, self._stems))
        after = self._next.after([(p, stem) for p in set(encoded) if len(p) <= room for stem in self._stems])
        replies: list[dict[str, Any]] = []
        for prompt in encoded:
            if len(prompt) > room:
                replies.append({"error": f"The prompt has {len(prompt):,} tokens; the model reads {room:,}."})
                continue
            chances = self._chances({stem: after[prompt, stem] for stem in self._stems})
            if not (mass := sum(chances)) > 0:
                replies.append({"error": "The model gives the scale no probability."})
                continue
            shares = {
                name: round(chance / mass, 6) for name, chance in zip(self._names, chances, strict=True)
            }
            rating = self._names[chances.index(max(chances))]
            replies.append({"rating": rating, "probabilities": shares, "mass": mass, "tokens": len(prompt)})
        return [json.dumps(reply) for reply in replies]

    def _chances(self, after: dict[Tokens, dict[int, float]]) -> list[float]:
        """Each value's probability. That of 1 does not include those of 10 and 100, which start alike."""
        chances: dict[Tokens, float] = {}
        for spelling in sorted(self._spellings, key=len, reverse=True):
            started = math.exp(sum(after[spelling[:at]][token] for at, token in enumerate(spelling)))
            longer = sum(chance for other, chance in chances.items() if other[: len(spelling)] == spelling)
            chances[spelling] = max(started - longer, 0)
        return [chances[spelling] for spelling in self._spellings]

    def read(self, raw: str) -> Reply:
        reply = json.loads(raw)
        ending: Any = "error" if "error" in reply else None
        return Reply(reply.get("rating", ""), ending, self._version, reply.get("tokens"), 0)
