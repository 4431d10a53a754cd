"""Next-token probabilities for many prompts, computing what they have in common only once.

The prompts of a run share their instructions and their texts. Sorted, they form a tree, which is laid out
as one sequence: each token keeps its true position, and attends only to its ancestors.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import torch
import transformers
from torch.nn.functional import linear
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

Tokens = tuple[int, ...]
Query = tuple[Tokens, Tokens]
"""A prompt, and the part of the answer that is already given."""

PASS_TOKENS = 2048
TREE_ARCHITECTURES = (
    *("llama", "mistral", "mixtral", "qwen2", "qwen3", "qwen3_moe", "gemma", "gemma2", "gemma3_text"),
    *("phi", "phi3", "olmo2", "smollm3", "granite", "gpt2", "gpt_neox"),
)
"""Those known to go by the given mask and positions alone. Others, such as GPT-Neo with its local layers,
also go by a token's place in the sequence, which a small trial does not show. They take the plain path."""


def _attend_by_branch(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    """Attention that gives each branch only the keys on its path. On a CPU the full square is dear."""
    if not (branches := options.pop("branches", None)):
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    parts = []
    for own, path, seen in branches:
        inputs = query[:, :, own], key[:, :, path], value[:, :, path]
        parts.append(sdpa_attention_forward(module, *inputs, seen, **options)[0])
    return torch.cat(parts, dim=1), None


transformers.AttentionInterface.register("by_branch", _attend_by_branch)
transformers.AttentionMaskInterface.register("by_branch", sdpa_mask)


class NextToken:
    def __init__(self, model: Any, wanted: list[int]) -> None:
        self._model, self._wanted = model.eval(), wanted
        model.get_output_embeddings().register_forward_hook(self._sharpened)
        is_known = model.config.model_type in TREE_ARCHITECTURES
        if is_known and model.device.type == "cpu" and model.config._attn_implementation == "sdpa":
            model.set_attn_implementation("by_branch")
        self._reach = getattr(model.config.get_text_config(), "sliding_window", None) or 2**62
        self.uses_trees = is_known and self._follows_masks()

    def _sharpened(self, head: Any, inputs: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
        """The wanted tokens' logits in float32. In 16 bits, neighbours on the scale often tie."""
        bias = None if head.bias is None else head.bias[self._wanted].float()
        logits = logits.float()
        logits[..., self._wanted] = linear(inputs[0].float(), head.weight[self._wanted].float(), bias)
        return logits

    def _follows_masks(self) -> bool:
        """Try a small tree, in case a variant or a release of the library treats masks differently."""
        queries: list[Query] = [((50, 51, *range(start, start + 8)), ()) for start in (100, 200, 300)]
        others: list[Query] = [((50, 51, *range(start, start + 8)), ()) for start in (60, 70, 300)]
        try:
            tree, other = self._tree(queries), self._tree(others)
        except (TypeError, ValueError, RuntimeError, IndexError, AttributeError):
            return False
        tolerance = 1e-3 if self._model.dtype == torch.float32 else 0.5
        return torch.allclose(tree[-1], other[-1], atol=1e-4) and torch.allclose(
            tree, self._padded(queries), atol=tolerance
        )

    def after(self, queries: Sequence[Query]) -> dict[Query, dict[int, float]]:
        """The log probability of each wanted token after each query."""
        as_tree = self.uses_trees and all(len(prompt + given) <= self._reach for prompt, given in queries)
        ordered = sorted(queries, key=lambda q: q[0] + q[1] if as_tree else (len(q[0]), len(q[1])))
        results: dict[Query, dict[int, float]] = {}
        for group in self._passes(ordered, as_tree):
            rows = (self._tree(group) if as_tree else self._padded(group)).tolist()
            results |= {
                q: dict(zip(self._wanted, row, strict=True)) for q, row in zip(group, rows, strict=True)
            }
        return results

    def _passes(self, queries: list[Query], as_tree: bool) -> Iterator[list[Query]]:
        group: list[Query] = []
        size = 0
        for query in queries:
            length = len(query[0] + query[1])
            size += length - (_shared(group[-1], query) if as_tree and group else 0)
            if group and size > PASS_TOKENS:
                yield group
                group, size = [], length
            group.append(query)
        if group:
            yield group

    @torch.inference_mode()
    def _tree(self, queries: list[Query]) -> torch.Tensor:
        tokens: list[int] = []
        depths: list[int] = []
        paths: list[list[int]] = []
        for at, query in enumerate(queries):
            whole, shared = query[0] + query[1], _shared(queries[at - 1], query) if at else 0
            kept = paths[-1][:shared] if at else []
            paths.append(kept + list(range(len(tokens), len(tokens) + len(whole) - shared)))
            tokens += whole[shared:]
            depths += range(shared, len(whole))
        # In this order a token's descendants follow it without a gap, up to the last path that holds it.
        last = torch.zeros(len(tokens), dtype=torch.long)
        for path in paths:
            last[path] = path[-1]
        device, dtype = self._model.device, self._model.dtype
        places = torch.arange(len(tokens), device=device)
        hidden = (places[:, None] < places) | (places[:, None] > last.to(device))
        mask = torch.zeros(hidden.shape, dtype=dtype, device=device).masked_fill(
            hidden, torch.finfo(dtype).min
        )
        owns = [slice(start, stop) for start, stop in pairwise([0, *(path[-1] + 1 for path in paths)])]
        branches = [
            (own, torch.tensor(path), mask[None, None, own, path])
            for own, path in zip(owns, paths, strict=True)
        ]
        logits = self._model(
            **({"branches": branches} if self._model.config._attn_implementation == "by_branch" else {}),
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([depths], device=device),
            attention_mask=mask[None, None],
            logits_to_keep=torch.tensor([path[-1] for path in paths], device=device),
            use_cache=False,
        ).logits[0]
        return self._picked(logits.view(len(paths), -1))

    @torch.inference_mode()
    def _padded(self, queries: list[Query]) -> torch.Tensor:
        if self._model.config.is_encoder_decoder:
            start = self._model.generation_config.decoder_start_token_id
            inputs, mask = self._batch([prompt for prompt, _ in queries])
            answers, used = self._batch([(start, *given) for _, given in queries])
            logits = self._model(input_ids=inputs, attention_mask=mask, decoder_input_ids=answers).logits
        else:
            inputs, used = self._batch([prompt + given for prompt, given in queries])
            logits = self._model(input_ids=inputs, attention_mask=used, use_cache=False).logits
        return self._picked(logits[range(len(queries)), used.sum(1) - 1])

    def _batch(self, rows: list[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        tensors = [torch.tensor(row, device=self._model.device) for row in rows]
        padded = torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=-1)
        return padded.clamp(min=0), (padded >= 0).long()

    def _picked(self, logits: torch.Tensor) -> torch.Tensor:
        return logits.float().log_softmax(-1)[:, self._wanted]


def _shared(first: Query, second: Query) -> int:
    return common_length(first[0] + first[1], second[0] + second[1])


def common_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
