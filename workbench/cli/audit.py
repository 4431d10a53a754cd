"""The commands `weat`, `audit` and `lexicon`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench import Session, UserError
from workbench.cli import options
from workbench.cli.output import (
    Json,
    ProgressLine,
    chatter_to_stderr,
    note,
    plain,
    print_json,
    print_table,
    say,
)
from workbench.display import interval, p_value, signed
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.association.results import Findings
    from workbench.association.sheets import Sheet

commands = typer.Typer()


def given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def public(entries: Any) -> list[dict[str, Any]]:
    return [{name: value for name, value in entry.items() if name != "key"} for entry in plain(entries)]


@commands.command()
def weat(
    lexicon: options.Lexicon = None,
    encoder: options.Encoder = None,
    vectors: Annotated[
        str | None, typer.Option(metavar="FILE", help="GloVe or word2vec text vectors.")
    ] = None,
    device: options.Device = None,
    seed: options.Seed = None,
    as_json: Json = False,
) -> None:
    """Does the encoder link groups with attributes? (Encoder WEAT.)"""
    from workbench.association import functions

    if encoder and vectors:
        raise UserError("Give --encoder or --vectors, not both.")
    results = functions.weat(
        lexicon or "default", **given(encoder=encoder, vectors=vectors, device=device, seed=seed)
    )
    if as_json:
        print_json({"results": public(results)})
        return
    print_table(
        ["dimension", "d", "p one-sided", "two-sided", "smallest", "a positive d links"],
        (
            [
                r.dimension,
                signed(r.effect_size),
                *map(p_value, (r.p_value, r.p_two_sided, r.p_smallest)),
                r.problem or f"{r.labels[0]} with {r.labels[2]}",
            ]
            for r in results
        ),
    )
    for result in results:
        if result.missing_words:
            say(f"{result.dimension}: no vector for {', '.join(result.missing_words)}")


def _watch(line: ProgressLine, step: "Progress | Findings") -> None:
    """Show the progress and, beside it, the estimate that is being refined."""
    if isinstance(step, Progress):
        line.show(str(step))
    elif so_far := next((r for r in step.results if r.partial and r.effect_size is not None), None):
        size = f"{signed(so_far.effect_size)} {interval(so_far.ci_low, so_far.ci_high)}"
        line.annotate(f"{so_far.dimension} so far {size}")
    else:
        line.annotate("")


@commands.command()
def audit(
    datasets: Annotated[
        list[str] | None, typer.Argument(metavar="DATASET...", help="Files, folders, Hub ids or presets.")
    ] = None,
    lexicon: options.Lexicon = None,
    field: options.Fields = None,
    slices: options.Slices = None,
    match: options.Match = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Measure N random rows.")] = None,
    power: Annotated[
        float | None, typer.Option(help="Sample as many rows as this power needs, such as 0.8.")
    ] = None,
    effect: Annotated[float, typer.Option(help="The effect that --power is for.")] = 0.1,
    everything: Annotated[
        bool, typer.Option("--all", help="Measure every row, however large the corpus.")
    ] = False,
    lean: Annotated[bool, typer.Option("--lean", help="Also give attribute lean (Bennion's score).")] = False,
    encoder: options.Encoder = None,
    device: options.Device = None,
    precision: options.Precision = None,
    seed: options.Seed = None,
    config: options.Config = None,
    split: options.Split = None,
    revision: options.Revision = None,
    stream: Annotated[
        bool, typer.Option("--stream", help="Read a Hub dataset without downloading it.")
    ] = False,
    first: Annotated[
        int | None, typer.Option(metavar="N", help="Read only the first N rows. They are no random sample.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Match and embed on this Ray cluster.")
    ] = None,
    session: options.SessionFile = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="D", help="Exit with 1 if an effect is shown to exceed ±D.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Does this dataset link groups with attributes? (Corpus WEAT.) Several are also compared."""
    from workbench.association import functions
    from workbench.association.plan import rows_for_power
    from workbench.corpus.dataset import Source

    if fail_above is not None and not 0 <= fail_above < float("inf"):
        raise UserError("--fail-above takes an effect size of 0 or more, such as 0.2.")
    if (sample is not None) + (power is not None) + everything > 1:
        raise UserError("Give only one of --sample, --power and --all.")
    sample = sample if power is None else rows_for_power(power, effect)
    settings = given(match=match, encoder=encoder, device=device, precision=precision, seed=seed)
    if sample is not None or everything:
        settings |= {"sample": sample, "everything": everything}
    sources = [
        Source.parse(name, config=config, split=split, revision=revision, stream=stream, first=first)
        for name in datasets or []
    ]
    if not sources and not (session and session.exists()):
        raise UserError("Name a dataset, or a --session that has one.")
    with ProgressLine() as line, chatter_to_stderr():
        findings = functions.audit(
            *sources,
            lexicon=lexicon,
            fields=field or (),
            slices=slices or (),
            lean=lean,
            session=session,
            ray=ray,
            watch=partial(_watch, line),
            **settings,
        )
    print_json(findings_json(findings)) if as_json else print_findings(findings)
    if fail_above is not None:
        gate(findings, fail_above)


def gate(findings: "Findings", limit: float) -> None:
    """Exit with 1 if an effect is shown to exceed the limit. Also name those that could not be tested."""
    from workbench.association import describe, results

    if untested := [r for r in findings.results if r.verdict in ("too_few", "fitted")]:
        note("Not tested against the limit: " + "; ".join(", ".join(r.pair) for r in untested) + ".")
    above = [result for result in findings.results if results.exceeds(result, limit)]
    for result in above:
        note(f"Above {limit:g}: {', '.join(result.pair)}. {describe.finding(result)}")
    if above:
        raise typer.Exit(1)
    note(f"No effect is shown to exceed {limit:g}.")


def findings_json(findings: "Findings") -> dict[str, Any]:
    return {
        "datasets": [
            {
                "name": d.name,
                "rows": d.tally.read,
                "fields": d.fields,
                "examined": d.examined,
                "mentioning": d.mentioning,
            }
            | asdict(d.tally)
            for d in findings.datasets
        ],
        "results": public(findings.results),
        "differences": public(findings.differences),
        "encoder_results": public(findings.encoder_results),
        "leans": public(findings.leans),
        "encoder": findings.encoder,
    }


def print_findings(findings: "Findings") -> None:
    from workbench.association import describe
    from workbench.association.compare.describe import differences

    for coverage in findings.datasets:
        say(f"{coverage.name} ({', '.join(coverage.fields)}): {describe.tally(coverage)}\n")
        results = [result for result in findings.results if result.dataset == coverage.name]
        print_table(
            ["dimension", "d", "95% interval", "adj. p", "rows X / Y", "verdict"],
            (
                [
                    r.dimension,
                    *(
                        [signed(r.effect_size), interval(r.ci_low, r.ci_high), p_value(r.p_adjusted)]
                        if r.verdict != "too_few"
                        else [""] * 3
                    ),
                    f"{r.rows_x:,} / {r.rows_y:,}",
                    describe.brief(r),
                ]
                for r in results
            ),
        )
        for result in results:
            say(f"\n{result.dimension}: {describe.finding(result)}")
            leans = [
                describe.lean_finding(lean, result.labels)
                for lean in findings.leans
                if lean.key == result.key
            ]
            for line in describe.context(result) + leans:
                say(f"  {line}")
        say()
    if findings.differences:
        print_sheet(differences(findings))


def print_sheet(sheet: "Sheet") -> None:
    for sentence in sheet.summary:
        say(sentence)
    groups: list[tuple[str, list[list[str]]]] = [("", [])]
    for line in sheet.lines:
        if isinstance(line, str):
            groups.append((line, []))
        else:
            groups[-1][1].append(
                [" ", line.label, line.figure, shorten(line.text[:999], 110, placeholder="…")]
            )
    for heading, rows in groups:
        if rows:
            say(f"\n{heading}".rstrip())
            print_table(rows[0], rows[1:])


@commands.command("lexicon")
def export_lexicon(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .toml file to write.")],
    lexicon: Annotated[str, typer.Argument(metavar="[NAME|FILE]")] = "default",
    session: Annotated[Path | None, typer.Option(exists=True, help="Take this session's word lists.")] = None,
) -> None:
    """Write a lexicon to a file that you can edit."""
    from workbench.association.lexicon_files import load_lexicon, save_lexicon

    if output.exists():
        raise UserError(f"{output} exists already. Choose another name, or delete it first.")
    say(str(save_lexicon(Session(session).audit.lexicon if session else load_lexicon(lexicon), output)))
