"""Turning many texts into batches for a sentence-transformers model."""

import copy
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from workbench.corpus.selection import MASK
from workbench.stats.arrays import Indices

Features = dict[str, Any]

PROBES = [
    "Nurse",
    f"{MASK} signed the quarterly report, and then left for the Café at 9.",
    "Write three sentences about the history of weaving; explain how looms changed the work. " * 4,
]
FALLBACK_MASK = "someone"
WINDOW_MARGIN = 8


class Tokenizer:
    """Tokenises a whole chunk in one call where that gives what the model's own preprocessing gives."""

    def __init__(self, model: SentenceTransformer) -> None:
        self._model = model
        self._prompt = model.prompts.get(model.default_prompt_name or "") or None
        self.lock = threading.Lock()
        """Held around any use of the model's own tokenizer, which is not safe between threads."""
        own = getattr(model, "tokenizer", None)
        self._mask = getattr(own, "mask_token", None) or FALLBACK_MASK
        self._padding = getattr(own, "pad_token_id", None) or 0
        self._window = min(model.max_seq_length or 2**20, 2**20)
        self._whole = copy.deepcopy(getattr(own, "backend_tokenizer", None))
        self._direct = None
        if self._whole:
            self._whole.no_padding()
            self._whole.no_truncation()
            self._direct = copy.deepcopy(self._whole)
            self._direct.enable_truncation(self._window)
            self._expected = self._preprocess(PROBES)
            made = self.prepare(PROBES)[1](np.arange(len(PROBES)))
            if not all(torch.equal(made[k], v) for k, v in self._expected.items() if torch.is_tensor(v)):
                self._direct = None

    def _preprocess(self, texts: list[str]) -> Features:
        with self.lock:
            return dict(self._model.preprocess(texts, prompt=self._prompt))

    def pieces(self, text: str) -> list[str]:
        """The text with the model's own mask token or, if it is too long, a window around each mask."""
        if MASK not in text:
            return [text]
        start = text.index(MASK)
        spans = [start]
        for between in text.split(MASK)[1:-1]:
            spans.append(start := start + len(self._mask) + len(between))
        text = text.replace(MASK, self._mask)
        room = self._window - WINDOW_MARGIN - len(self._prompt or "") // 3
        if not self._whole or len(text.encode()) <= room:
            return [text]
        offsets = self._whole.encode(text, add_special_tokens=False).offsets
        if len(offsets) <= room:
            return [text]
        windows, covered = [], 0
        for token in np.searchsorted([end for _, end in offsets], spans, "right").tolist():
            if token >= covered:
                first = max(min(token - room // 2, len(offsets) - room), 0)
                covered = first + room
                windows.append(text[offsets[first][0] : offsets[covered - 1][1]])
        return windows

    def prepare(self, texts: list[str]) -> tuple[Indices, Callable[[Indices], Features]]:
        """Each text's length in tokens, and a function from some of their places to the model's input."""
        if not self._direct:
            guessed = np.array([min(len(text) // 3 + 2, self._window) for text in texts])
            return guessed, lambda places: self._preprocess([texts[place] for place in places])
        prompt = self._prompt or ""
        ids = [encoding.ids for encoding in self._direct.encode_batch_fast([prompt + text for text in texts])]
        lengths = np.fromiter(map(len, ids), np.intp, len(ids))
        flat = np.fromiter(itertools.chain.from_iterable(ids), np.int64, int(lengths.sum()))
        starts = np.cumsum(lengths) - lengths

        def features(places: Indices) -> Features:
            steps = np.arange(lengths[places].max())
            real = steps < lengths[places, None]
            tokens = np.where(real, flat.take(starts[places, None] + steps, mode="clip"), self._padding)
            made = {"input_ids": torch.from_numpy(tokens), "attention_mask": torch.from_numpy(real).long()}
            blank = torch.zeros_like(made["input_ids"])
            return {k: made.get(k, blank) if torch.is_tensor(v) else v for k, v in self._expected.items()}

        return lengths, features


def batches(lengths: Indices, budget: int) -> Iterator[Indices]:
    """Places of texts of like length, each batch within a budget of tokens, padding included."""
    order = np.argsort(-lengths, kind="stable")
    at = 0
    while at < len(order):
        batch = order[at : at + max(budget // max(lengths[order[at]], 1), 1)]
        batch = batch[lengths[batch] >= 0.75 * lengths[batch[0]]]
        at += len(batch)
        yield batch
