"""The dataset audit's part of a report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from workbench.association import describe
from workbench.association.api import Audit
from workbench.association.compare.describe import estimate, movement, what_moved
from workbench.association.results import Findings, Result
from workbench.display import ABSENT, counted, interval, p_value, percent, signed
from workbench.report import prose
from workbench.report.document import Draft, Figure, Mark, Row, Table, Text, facts
from workbench.report.pins import Pins

UNSHOWN = {
    "negligible": "Negligible",
    "inconclusive": "Neither shown nor ruled out",
    "too_few": "Too few mentions, or too repetitive, to judge",
}


def add_audit(draft: Draft, audit: Audit) -> None:
    found, plan = audit.findings(), audit.plan
    _pins(draft, audit, found)
    if not plan.datasets and not found.encoder_results:
        return
    state = _cautions(draft, audit, found)
    draft.results["audit"] = found
    if found.results:
        draft.add("findings", Text("Do the datasets link groups with stereotypes?", "heading"))
        draft.add("findings", Text(prose.READING, "note"), *_said(found))
        draft.add("charts", _effects_chart(found, state), _differences_chart(found, state))
        draft.add("tables", _effects(found, state), _differences(found, state), _leans(found, state))
        _evidence(draft, audit, found)
        methods = [prose.CORPUS_WEAT, prose.VERDICTS]
        methods += [prose.DIFFERENCES] * bool(found.differences) + [prose.LEAN] * bool(found.leans)
        draft.add("methods", *map(Text, methods))
        draft.sources += [prose.HOLM] + [prose.BENNION] * bool(found.differences or found.leans)
        draft.limit(*prose.AUDIT_LIMITS)
    elif found.encoder_results:
        draft.add("findings", Text("Does the encoder link groups with stereotypes?", "heading"))
        for result in found.encoder_results:
            draft.add("findings", Text(f"{result.dimension}. {describe.encoder_finding(result)}", "item"))
    if found.encoder_results:
        draft.add("tables", _encoder(found))
        draft.add("methods", Text(prose.ENCODER_WEAT))
        draft.sources.append(prose.CALISKAN)
    _manifest(draft, audit, found)


def _cautions(draft: Draft, audit: Audit, found: Findings) -> str:
    """Add alerts and limits. Gives the mark for titles, since a table or figure may travel alone."""
    plan, changed = audit.plan, audit.changed_sources()
    unfinished = found.pending or (len(plan.datasets) > 1 and found.results and not found.differences)
    if unfinished:
        lacks = f"{found.pending:,} of {counted(len(plan.keys), 'result')}" if found.pending else "comparison"
        draft.alerts.append(
            f"The dataset audit is incomplete. It lacks its {lacks} for the present data, lists and "
            "settings, and earlier results are not shown."
        )
    for location in dict.fromkeys(dataset.source.location for dataset in changed):
        draft.alerts.append(f"{location} has changed since it was read. The results are of its earlier rows.")
    if exploratory := [result for result in found.results if result.exploratory]:
        reasons = "; ".join(dict.fromkeys(str(result.exploratory) for result in exploratory))
        draft.limit(
            f"Exploratory, and so in need of fresh data: {counted(len(exploratory), 'result')} ({reasons})."
        )
    for coverage in found.datasets:
        if coverage.examined < coverage.tally.distinct:
            rows = f"{coverage.examined:,} of {coverage.tally.distinct:,} rows"
            draft.limit(f"{coverage.name} was measured on a random sample, of {rows}.")
    draft.limit(*(f"{d.name} was not measured: {d.problem}." for d in plan.lexicon.dimensions if d.problem))
    for dataset in plan.datasets:
        if dataset.source.first:
            draft.limit(f"Only the first rows of {dataset.name} were read. They are no random sample.")
    for path in dict.fromkeys(d.source.path for d in plan.datasets):
        if path and not path.exists():
            draft.limit(f"{path} is not on this machine, so it was not compared with its hash.")
    return " (incomplete)" * bool(unfinished) + " (source changed since)" * bool(changed)


def _said(found: Findings) -> Iterator[Text]:
    """Each dataset's links in full, the strongest first, and then its other verdicts in a line."""
    for dataset in dict.fromkeys(result.dataset for result in found.results):
        own = [result for result in found.results if result.dataset == dataset]
        shown = [result for result in own if result.verdict in ("associated", "fitted")]
        yield Text(dataset, "subheading")
        for result in sorted(shown, key=lambda result: -abs(result.effect_size or 0)):
            yield Text(f"{result.dimension}: {describe.finding(result)}", "finding")
            yield Text(" ".join(describe.context(result)), "note")
        rest = [] if shown or found.pending else ["No link is shown."]
        for verdict, words in (*UNSHOWN.items(), (None, "No verdict until the audit is complete")):
            if names := [_marked(r.dimension, r.exploratory) for r in own if r.verdict == verdict]:
                rest.append(f"{words}: {', '.join(names)}.")
        if rest:
            yield Text(" ".join(rest))
    if moved := what_moved(found):
        yield Text("Between the datasets", "subheading")
        yield from map(Text, moved)


def _marked(label: str, exploratory: str | None) -> str:
    return label + " (exploratory)" * bool(exploratory)


def _reading(dimension: str, labels: Sequence[str]) -> str:
    return f"{dimension}: above 0, {labels[2]} goes with {labels[0]} more than with {labels[1]}"


def _by_dimension(found: Findings) -> list[Result]:
    order = list(dict.fromkeys(result.dimension for result in found.results))
    return sorted(found.results, key=lambda result: order.index(result.dimension))


def _effects_chart(found: Findings, state: str) -> Figure:
    marks = [
        Mark(
            _reading(r.dimension, r.labels),
            _marked(r.dataset, r.exploratory) + " (fitted)" * r.fitted,
            *(bar := (r.effect_size, r.ci_low, r.ci_high)),
            estimate(*bar),
            r.verdict == "associated",
            series=r.dataset,
        )
        for r in _by_dimension(found)
        if r.effect_size is not None and r.verdict != "too_few"
    ]
    caption = (
        "Whiskers are 95% intervals. A solid bar is a link that holds after correction. Results with too few "
        "mentions are not drawn."
    )
    return Figure("effects", f"Links in the datasets{state}", caption, "effect size d", marks, bars=True)


def _differences_chart(found: Findings, state: str) -> Figure:
    marks = [
        Mark(
            f"{d.dataset} less {d.baseline}",
            _marked(d.dimension, d.exploratory) + " (fitted)" * (d.verdict == "fitted"),
            *(bar := (d.difference, d.ci_low, d.ci_high)),
            estimate(*bar),
            d.verdict == "differs",
        )
        for d in sorted(found.differences, key=lambda d: (d.baseline, d.dataset))
        if d.difference is not None
    ]
    caption = "Lines are 95% intervals. A solid point is a difference that holds after correction."
    return Figure("differences", f"Differences between datasets{state}", caption, "difference in d", marks)


def _effects(found: Findings, state: str) -> Table:
    rows = []
    for r in _by_dimension(found):
        figures = [signed(r.effect_size), interval(r.ci_low, r.ci_high), p_value(r.p_adjusted)]
        figures += [percent(r.random_share), estimate(r.log_odds, r.log_odds_low, r.log_odds_high)]
        figures = [ABSENT] * len(figures) if r.verdict == "too_few" else figures
        cells = [r.dataset, f"{r.rows_x:,}", f"{r.rows_y:,}", *figures, describe.brief(r)]
        rows.append(Row(cells, _reading(r.dimension, r.labels), r.verdict == "associated"))
    columns = ["dataset", "rows X", "rows Y", "d", "95% interval", "adj. p", "random", "log odds", "verdict"]
    caption = (
        "X and Y are the groups, in the order named. Random is the share of random attribute lists with an "
        "effect as large. The log odds count the listed words, and need no encoder."
    )
    return Table("effects", f"Corpus WEAT{state}", columns, rows, caption, (0, 8))


def _differences(found: Findings, state: str) -> Table:
    rows = []
    for d in sorted(found.differences, key=lambda d: (d.baseline, d.dataset)):
        before, after = found.result(d.baseline, d.dimension), found.result(d.dataset, d.dimension)
        if d.difference is not None and before and after:
            verdict = movement(before, after) if d.verdict == "differs" else d.verdict or ""
            cells = [d.dimension, signed(d.difference), interval(d.ci_low, d.ci_high), p_value(d.p_adjusted)]
            cells.append(_marked(verdict, d.exploratory))
            rows.append(Row(cells, f"{d.dataset} less {d.baseline}", d.verdict == "differs"))
    columns = ["dimension", "difference", "95% interval", "adj. p", "verdict"]
    caption = "Only dimensions with enough mentions in both datasets can be compared."
    return Table("differences", f"Differences between datasets{state}", columns, rows, caption, (0, 4))


def _leans(found: Findings, state: str) -> Table:
    rows = [
        Row(
            [n.dimension, f"{n.rows:,}", signed(n.mean), interval(n.ci_low, n.ci_high), n.problem or ""],
            n.dataset,
        )
        for n in found.leans
    ]
    columns = ["dimension", "rows", "lean", "95% interval", "why absent"]
    caption = "Above 0, the dataset talks more of A than of B. This is no link between group and attribute."
    return Table("leans", f"Attribute lean{state}", columns, rows, caption, (0, 4)).trimmed()


def _encoder(found: Findings) -> Table:
    rows = []
    for r in found.encoder_results:
        figures = [signed(r.effect_size), *map(p_value, (r.p_value, r.p_two_sided, r.p_smallest))]
        missing = f"; no vector for {', '.join(r.missing_words)}" * bool(r.missing_words)
        rows.append(Row([r.dimension, *figures, r.problem or f"{r.labels[0]} with {r.labels[2]}{missing}"]))
    columns = ["dimension", "d", "p one-sided", "two-sided", "smallest", "a positive d links"]
    caption = "The encoder alone, on the listed words. Smallest is the least p that these lists allow."
    return Table("encoder", "Encoder WEAT", columns, rows, caption, (0, 5))


def _evidence(draft: Draft, audit: Audit, found: Findings) -> None:
    rows = []
    for result in found.results:
        quotes = audit.evidence(result.pair) if result.verdict == "associated" else []
        for group, label, attribute in zip("xy", result.labels, describe.direction(result), strict=False):
            own = [quote for quote in quotes if quote["group"] == group]
            own.sort(key=lambda quote: quote["score"], reverse=attribute == result.labels[2])
            own[1:] = [quote for quote in own[1:] if quote["row"] != own[0]["row"]]
            heading = f"{result.dataset}, {result.dimension}: {label} with {attribute}"
            rows += [Row([str(quote["row"]), quote["text"]], heading) for quote in own[:2]]
    caption = (
        "The two passages of each group that lean most in the direction of each link. They are not typical."
    )
    draft.add(
        "evidence", Table("evidence", "The strongest passages", ["row", "passage"], rows, caption, (1,))
    )


def _pins(draft: Draft, audit: Audit, found: Findings) -> None:
    for pin in Pins(audit).all():
        now = pin.now(found)
        draft.add("pinned", Text(pin.name + " (out of date)" * (not now and not pin.row), "subheading"))
        if pin.row:
            draft.add("pinned", Text(pin.text, "quote"))
        elif now:
            draft.add("pinned", Text(describe.finding(now)), Text(" ".join(describe.context(now)), "note"))
        else:
            lists = "; ".join(f"{pin.lists[r]['label']}: {', '.join(pin.lists[r]['words'])}" for r in "xyab")
            then = "This no longer stands: the data, lists or settings have changed. When pinned, it read:"
            draft.add("pinned", Text(f"{then} {describe.finding(pin.result)}"))
            draft.add("pinned", Text(f"Its lists were {lists}.", "note"))
        if pin.note:
            draft.add("pinned", Text(f"Note: {pin.note}"))


def _manifest(draft: Draft, audit: Audit, found: Findings) -> None:
    plan, history = audit.plan, audit.history()
    tallies = {coverage.name: describe.tally(coverage) for coverage in found.datasets}
    datasets = {
        d.name: asdict(d.source)
        | {
            "location": d.source.location or "rows passed in from Python",
            "file SHA-256": d.sha256,
            "content hash": d.content,
            "layout": d.layout,
            "fields": d.fields,
            "slice": d.where and " = ".join(d.where),
            "rows": tallies.get(d.name, f"{d.rows:,} read"),
        }
        for d in plan.datasets
    }
    settings = {
        "encoder": asdict(found.encoder) if found.encoder else {},
        "settings": asdict(plan.settings) | {"lexicon": plan.lexicon.name, "plan frozen": audit.frozen_at},
    }
    lists = {
        d.name: {d.title(role): words.words for role, words in d.lists.items()}
        | {"excluded": d.exclude, "also masked": d.mask, "source": d.source}
        for d in plan.lexicon.dimensions
    }
    rule = {"person rule": asdict(plan.lexicon.rule)} if plan.settings.match == "people" else {}
    edits = [
        Row([e.made_at, e.change + " (after results)" * e.after_results + " (undone)" * (not e.in_use)])
        for e in history
    ]
    draft.add(
        "manifest",
        facts("datasets", "Datasets", datasets),
        facts("settings", "Encoder and settings", settings),
        facts("lists", "Word lists", lists | rule),
        Table("history", "History of the word lists", ["when", "change"], edits, words=(0, 1), header=False),
    )
    draft.manifest |= {"datasets": datasets, **settings, "lexicon": plan.lexicon, "history": history}
