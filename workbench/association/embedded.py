"""A dataset's passages on one pair of groups, with their vectors: what makes an attribute edit instant."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.arrays import Flags, Indices, Vectors
from workbench.association.corpus_weat import Design, Moments, attribute_axis, random_effects
from workbench.association.encoder_weat import WordVectors
from workbench.association.lexicon import Dimension
from workbench.association.plan import Pair
from workbench.association.results import Result
from workbench.association.scores import Scores
from workbench.corpus.matching import prefilter
from workbench.corpus.passages import Passages
from workbench.corpus.selection import MASK

COMMONEST = 8
EVIDENCE_EACH_WAY = 5
LONGEST_QUOTE = 600


def with_effect(result: Result, design: Design, values: NDArray[np.float32], texts: Sequence[str]) -> Result:
    """The result with its test, if there are rows enough for one. Patterns index `texts`."""
    if not design.testable:
        return result
    test = design.effect(values)
    return replace(
        result,
        effect_size=test.estimate,
        se=test.se,
        ci_low=test.ci_low,
        ci_high=test.ci_high,
        p_value=test.p_value,
        patterns=design.patterns,
        largest_pattern=texts[design.largest_pattern][:LONGEST_QUOTE],
        largest_pattern_passages=int((design.pattern == design.largest_pattern).sum()),
    )


@dataclass(frozen=True, eq=False)
class Embedded:
    """`found` says which passages have their vector so far."""

    passages: Passages
    rows_distinct: int
    vectors: Vectors
    found: Flags

    @property
    def complete(self) -> bool:
        return bool(self.found.all())

    @cached_property
    def design(self) -> Design:
        return Design(self.passages.row, self.passages.is_x, self.passages.pattern)

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(self.design, self.vectors)

    @cached_property
    def _unmasked(self) -> pa.Array:
        return pc.replace_substring(pa.array(self.passages.masked, pa.large_string()), MASK, "\n")

    def occurrences(self, words: tuple[str, ...]) -> Indices:
        """How many of the words each passage holds, outside its group terms."""
        longest_first = sorted(words, key=len, reverse=True)
        return np.asarray(pc.count_substring_regex(self._unmasked, prefilter(longest_first)))

    def measure(
        self, pair: Pair, key: str, dimension: Dimension, words: WordVectors
    ) -> tuple[Result, Scores]:
        """The result so far, without a verdict.

        A partial one rests on the rows before the first gap in the random order. Whatever else the cache
        happens to hold is no random sample.
        """
        passages, design = self.passages, self.design
        values = self.vectors @ attribute_axis(dimension, words)
        commonest = dict(itertools.islice(passages.matches.items(), COMMONEST))
        result = Result(
            *pair,
            dimension.labels,
            key,
            *design.rows,
            passages.examined,
            self.rows_distinct,
            commonest_matches=commonest,
        )
        if not self.complete:
            keep = passages.rank < passages.rank[~self.found].min()
            design, values = design.subset(keep), values[keep]
            result = replace(result, embedded=float(keep.mean()))
        return with_effect(result, design, values, passages.text), Scores(pair, key, design, values)

    def corroborate(
        self, result: Result, dimension: Dimension, words: WordVectors, common: WordVectors, seed: int
    ) -> Result:
        """Add the log odds, and the share of random lists whose effect is as large."""
        if result.effect_size is None:
            return result
        if odds := self.design.log_odds(
            self.occurrences(dimension.a.words), self.occurrences(dimension.b.words)
        ):
            result = replace(
                result, log_odds=odds.estimate, log_odds_low=odds.ci_low, log_odds_high=odds.ci_high
            )
        assert result.effect_size is not None
        effects = random_effects(self.moments, dimension, words, common, seed)
        share = None if effects is None else float(np.mean(abs(effects) >= abs(result.effect_size)))
        return replace(result, random_share=share)

    def evidence(self, scores: Scores) -> list[dict[str, Any]]:
        """Each group's highest and lowest passages, which the session keeps in place of the dataset."""
        quotes = []
        for group, side in (("x", self.passages.is_x), ("y", ~self.passages.is_x)):
            ranked = np.flatnonzero(side)[np.argsort(-scores.values[side], kind="stable")]
            for place in dict.fromkeys([*ranked[:EVIDENCE_EACH_WAY], *ranked[-EVIDENCE_EACH_WAY:]]):
                row, text = int(self.passages.row[place]) + 1, self.passages.text[place][:LONGEST_QUOTE]
                quotes.append(
                    {"row": row, "group": group, "score": float(scores.values[place]), "text": text}
                )
        return quotes
