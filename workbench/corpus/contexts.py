"""Where and how often terms occur."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import regex

from workbench.corpus.corpus import Corpus
from workbench.corpus.matching import Hit, Matcher, prefilter
from workbench.corpus.scanning import sentences
from workbench.corpus.words import common_words_in
from workbench.jobs.progress import Progress, Work
from workbench.stats.arrays import Indices

FUNCTION_WORDS = 100
COMMON_WORDS = 1000


@dataclass(frozen=True)
class Context:
    row: int
    sentence: str
    hit: Hit

    @property
    def phrase(self) -> str:
        """The term with its next word, or else its previous one: a first guess at a phrase to exclude."""
        start, end = self.hit[:2]
        if following := regex.match(r"[ -]\w+", self.sentence[end:]):
            return self.sentence[start : end + following.end()]
        previous = regex.search(r"\w+[ -]$", self.sentence[:start])
        return self.sentence[previous.start() if previous else start : end]


def contexts(corpus: Corpus, terms: list[str], matcher: Matcher, rows: Indices) -> Iterator[list[Context]]:
    """Each occurrence of the terms, counted or not, a batch at a time."""
    wanted = set(terms)
    for owners, texts in corpus.texts(rows):
        batch = sentences(owners, texts, prefilter(terms))
        yield [
            Context(row, text, hit)
            for row, text in batch
            for hit in matcher.find_in_sentence(text)
            if hit.term in wanted
        ]


def some_contexts(corpus: Corpus, term: str, matcher: Matcher, seed: int) -> list[Context]:
    """The occurrences in the rows that words are counted in, those that count first."""
    batches = contexts(corpus, [term], matcher, counted_rows(corpus, seed))
    return sorted(chain.from_iterable(batches), key=lambda context: bool(context.hit.skipped))


def commonest_phrases(found: list[Context]) -> list[tuple[str, int]]:
    return Counter(context.phrase.lower() for context in found if not context.hit.skipped).most_common(6)


def counted_rows(corpus: Corpus, seed: int) -> Indices:
    return corpus.shuffled(seed)[: corpus.head]


def count_terms(
    corpus: Corpus, terms: list[str], matcher: Matcher, rows: Indices
) -> Work[dict[str, tuple[int, int]]]:
    """For each term, how often it counts and how often it is skipped."""
    counts: Counter[tuple[str, bool]] = Counter()
    for batch in contexts(corpus, terms, matcher, rows):
        counts.update((context.hit.term, bool(context.hit.skipped)) for context in batch)
        yield Progress("counting words")
    return {term: (counts[term, False], counts[term, True]) for term in terms}


def common_words(corpus: Corpus, rows: Indices) -> list[str]:
    """The words in most rows, less the very commonest, which say nothing of a topic."""
    counts: Counter[str] = Counter()
    for batch in corpus.texts(rows):
        for text in batch[1].to_pylist():
            counts.update(set(common_words_in(text[:2000])))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return ranked[min(FUNCTION_WORDS, len(ranked) // 10) :][:COMMON_WORDS]
