"""Challenging one result: the quick checks first, then those that need the encoder."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.association.challenge import missed
from workbench.association.challenge.encoder_measures import encoder_measures, seat_sentences, seat_vectors
from workbench.association.challenge.results import Challenge, QuotedRow, WithoutWord
from workbench.association.compare.differences import Scored
from workbench.association.compare.studies import scored, second_plan
from workbench.association.corpus_weat import attribute_axis
from workbench.association.embedded import LONGEST_QUOTE, Embedded
from workbench.association.encoder_weat import WordVectors, encoder_weat
from workbench.association.lexicon import Dimension
from workbench.association.materials import Materials
from workbench.association.plan import Plan
from workbench.association.results import Result, judged, too_few
from workbench.corpus.matching import prefilter
from workbench.progress import Progress, Work

QUOTES = 20


def quotes(whole: Scored) -> tuple[list[QuotedRow], list[QuotedRow], list[QuotedRow]]:
    """The rows that pull most towards the effect, most against it, and those nearest their group's mean."""
    design = whole.design
    row, in_x, _, unit = design.units
    means, pull = design.by_unit(whole.values), np.bincount(unit, whole.pull)
    scores = (means - means.mean()) / (means.std() or 1)
    towards = pull * (1 if (whole.result.effect_size or 0) >= 0 else -1)

    def quote(at: int) -> QuotedRow:
        own = np.flatnonzero(unit == at)
        text = whole.texts[own[np.argmax(whole.pull[own] * np.sign(pull[at]))]][:LONGEST_QUOTE]
        return QuotedRow(int(row[at]) + 1, "x" if in_x[at] else "y", float(scores[at]), float(pull[at]), text)

    ranked, central = np.argsort(-towards, kind="stable"), np.argsort(abs(pull), kind="stable")
    typical = [at for side in (in_x, ~in_x) for at in central[side[central]][: QUOTES // 4]]
    return (
        [quote(at) for at in ranked[:QUOTES] if towards[at] > 0],
        [quote(at) for at in ranked[::-1][:QUOTES] if towards[at] < 0],
        list(map(quote, typical)),
    )


def leave_one_out(
    whole: Scored, embedded: Embedded, dimension: Dimension, words: WordVectors, roles: str = "abxy"
) -> Work[list[WithoutWord]]:
    """An attribute word leaves the axis. A group's term takes the passages that hold it along."""
    texts = pa.array(whole.texts, pa.large_string())
    found, full = [], whole.result.effect_size or 0
    for role in roles:
        listed = dimension.lists[role].words
        for word in listed if len(listed) > 1 else ():
            if role in "ab":
                axis = attribute_axis(dimension.without([word]), words)
                part, keep = replace(whole, values=embedded.vectors @ axis), np.ones(len(texts), bool)
            elif word in embedded.passages.matches:
                part, keep = whole, ~np.asarray(pc.match_substring_regex(texts, prefilter([word])))
            else:
                continue
            rest = part.within(keep, "").result
            carries = rest.effect_size is None or rest.effect_size * np.sign(full) < abs(full) / 2
            passages = None if role in "ab" else int((~keep).sum())
            found.append(
                WithoutWord(word, role, passages, rest.effect_size, rest.ci_low, rest.ci_high, bool(carries))
            )
            yield Progress("leaving out each word")
    return found


def challenge(
    materials: Materials, plan: Plan, result: Result, second_encoder: str | None = None
) -> Generator[Progress | Challenge, None, Challenge]:
    """Yield ever fuller checks on `result`, which brings its verdict from the audit; return the last."""
    settings, dataset, dimension = plan.settings, plan.dataset(result.dataset), plan.lexicon[result.dimension]
    encoder = materials.encoder(settings)
    whole, embedded = yield from scored(materials, plan, result.pair)
    words = yield from encoder.words(dimension.words)
    found = Challenge(result, *quotes(whole)) if whole.design.testable else Challenge(result)
    vocabulary, has = missed.word_table(embedded.passages.masked, dimension)
    if not too_few(whole.result):
        left_out = yield from leave_one_out(whole, embedded, dimension, words)
        companions, tested = missed.companions(whole.design, vocabulary, has)
        found = replace(found, left_out=left_out, companions=companions, words_tested=tested)
    static = yield from materials.weat_vectors(settings, dimension.words)
    weat = encoder_weat(dimension, static, settings.seed)
    yield (found := replace(found, weat=weat, measures=encoder_measures(dimension, static)))

    common = yield from materials.common_words(settings, dataset)
    if result.log_odds is None and result.random_share is None:
        found = replace(found, result=embedded.corroborate(result, dimension, words, common, settings.seed))
    candidates = vocabulary[: missed.MOST_CANDIDATES]
    vectors = yield from encoder.words_in_steps(seat_sentences(dimension) + candidates, "embedding words")
    found = replace(
        found,
        seat=encoder_weat(dimension, seat_vectors(dimension, vectors), settings.seed),
        neighbours=missed.neighbours(dimension, words, {**common, **{w: vectors[w] for w in candidates}}),
    )
    if second_encoder:
        yield found
        second, _ = yield from scored(materials, second_plan(plan, second_encoder), result.pair)
        found = replace(found, second_encoder=second_encoder, second=judged([second.result], 0)[0])
    return replace(found, complete=True)
