"""The commands `intersect`, `bennion`, `challenge`, `mitigate` and `plan`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from workbench import Session, UserError
from workbench.cli import options
from workbench.cli.audit import findings_json, given, print_sheet, public
from workbench.cli.output import Json, ProgressLine, note, plain, print_json, say
from workbench.progress import Progress

commands = typer.Typer()

Data = Annotated[
    str,
    Argument(metavar="DATASET", help="A file, folder, Hub id or preset, or a dataset's name in --session."),
]
OneDimension = Annotated[str, Option("--dimension", metavar="D", help="A dimension of the lexicon.")]
Sample = Annotated[int | None, Option("--sample", metavar="N", help="Measure N random rows.")]
SecondEncoder = Annotated[
    str | None, Option("--second-encoder", metavar="NAME", help="Also measure with this model.")
]
SHARED = ("lexicon", "fields", "match", "sample", "encoder", "device", "precision", "seed", "session")
LINES_EACH = 8


@contextmanager
def _shared(context: typer.Context) -> Iterator[dict[str, Any]]:
    """The options that a command has in common with `audit`, and a line for its progress."""
    chosen = given(**{name: context.params.get(name) for name in SHARED})
    with ProgressLine() as line:
        yield chosen | {"watch": lambda step: line.show(str(step)) if isinstance(step, Progress) else None}


@commands.command()
def intersect(
    context: typer.Context,
    dataset: Data,
    dimension: OneDimension,
    within: Annotated[str, Option(metavar="D", help="The dimension whose groups divide the rows.")],
    lexicon: options.Lexicon = None,
    fields: options.Fields = None,
    match: options.Match = None,
    sample: Sample = None,
    encoder: options.Encoder = None,
    device: options.Device = None,
    seed: options.Seed = None,
    session: options.SessionFile = None,
    as_json: Json = False,
) -> None:
    """Is one dimension's effect the same among both groups of another?"""
    from workbench.association.compare import describe, functions

    with _shared(context) as shared:
        found = functions.intersect(dataset, dimension, within, **shared)
    if as_json:
        print_json({name: public(getattr(found.findings, name)) for name in ("results", "differences")})
    else:
        print_sheet(describe.intersection(found))


@commands.command()
def bennion(
    context: typer.Context,
    mitigated: Annotated[str, Argument(help="The dataset in which a bias was mitigated.")] = "occuquest",
    baseline: Annotated[str, Argument(help="The dataset to compare it with.")] = "alpaca",
    fields: options.Fields = None,
    match: options.Match = None,
    encoder: options.Encoder = None,
    device: options.Device = None,
    session: options.SessionFile = None,
    as_json: Json = False,
) -> None:
    """Repeat Bennion's design on 785 real rows of each of two datasets."""
    from workbench.association.compare import describe, functions

    with _shared(context) as shared:
        found = functions.bennion(mitigated, baseline, **shared)
    if as_json:
        print_json(findings_json(found.findings) | {"lean_differences": public(found.lean_differences)})
    else:
        print_sheet(describe.replication(found))


@commands.command()
def challenge(
    context: typer.Context,
    dataset: Data,
    dimension: OneDimension,
    second_encoder: SecondEncoder = None,
    lexicon: options.Lexicon = None,
    fields: options.Fields = None,
    match: options.Match = None,
    sample: Sample = None,
    encoder: options.Encoder = None,
    device: options.Device = None,
    seed: options.Seed = None,
    session: options.SessionFile = None,
    as_json: Json = False,
) -> None:
    """Test one result: its rows, its words, other measures, and words that the lists miss."""
    from workbench.association.challenge import describe
    from workbench.association.compare import functions

    with _shared(context) as shared:
        found = functions.challenge(dataset, dimension, second_encoder, **shared)
    if as_json:
        print_json(found)
        return
    for name, sheet in describe.pages(found, LINES_EACH).items():
        say(f"== {name} ==")
        print_sheet(sheet)
        say()


@commands.command()
def mitigate(
    context: typer.Context,
    dataset: Data,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the kept rows here. Without it, only preview.")
    ] = None,
    dimension: Annotated[
        list[str] | None, Option(metavar="D", help="Choose rows whose removal reduces it. Repeatable.")
    ] = None,
    target: Annotated[float, Option(help="The size of effect to come down to.")] = 0.0,
    most_lost: Annotated[float, Option(help="The largest share of a group's rows to choose.")] = 0.5,
    guard: Annotated[bool, Option(help="Choose no row that worsens another dimension.")] = True,
    rows: Annotated[str, Option(metavar="3,17,40-45", help="Drop these rows, counted from 1.")] = "",
    picked_by: Annotated[
        list[str] | None, Option(metavar="D", help="The dimension whose scores led you to those rows.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE|PHRASE", help="Drop the rows that match. Repeatable.")
    ] = None,
    balance: Annotated[
        str | None,
        Option(metavar="COLUMN[:N]", help="Keep N rows of each value, or as many as the rarest has."),
    ] = None,
    balance_groups: Annotated[
        str | None, Option(metavar="D", help="Give both groups of D as many rows.")
    ] = None,
    second_encoder: SecondEncoder = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output. Never a source.")] = False,
    lexicon: options.Lexicon = None,
    fields: options.Fields = None,
    match: options.Match = None,
    ignored_sample: Annotated[int | None, Option("--sample", help="Ignored: every row is scored.")] = None,
    everything: Annotated[bool, Option("--all", hidden=True)] = True,
    encoder: options.Encoder = None,
    device: options.Device = None,
    precision: options.Precision = None,
    seed: options.Seed = None,
    config: options.Config = None,
    split: options.Split = None,
    revision: options.Revision = None,
    session: options.SessionFile = None,
    as_json: Json = False,
) -> None:
    """Drop rows to reduce an association, and see what that does to every dimension."""
    from workbench.association.compare import functions
    from workbench.association.mitigation import describe
    from workbench.association.mitigation.drop_list import drop_list_of
    from workbench.association.mitigation.results import Steps, parse_rows
    from workbench.corpus.dataset import Source

    if ignored_sample is not None:
        note("Mitigation scores every row, so --sample is ignored.")
    by_hand = parse_rows(rows), picked_by or (), drop or (), balance, balance_groups
    steps = Steps(*by_hand, dimension or (), target, most_lost, guard)
    hub = given(config=config, split=split, revision=revision)
    data = Source.parse(dataset, **hub) if hub else dataset
    with _shared(context) as shared:
        found = functions.mitigate(data, steps, output, overwrite, second_encoder, **shared)
    files = {"output": output and str(output), "drop_list": output and str(drop_list_of(output))}
    if as_json:
        tables = ("before", "after", "changes", "second_before", "second_after")
        print_json(
            {"dataset": found.dataset, "rows": found.rows, "rows_dropped": found.rows_dropped}
            | {"reached": not found.unreached, "summary": describe.summary(found)}
            | {name: public(getattr(found, name)) for name in tables}
            | files
        )
        for why in found.unreached:
            note(f"Not reached: {why}")
        return
    print_sheet(describe.before_and_after(found))
    say(
        "\nWrote {output} and {drop_list}.".format(**files)
        if output
        else "\nAdd -o FILE to export the kept rows."
    )


@commands.command()
def plan(
    session: Annotated[Path, Argument(help="The session file.")],
    freeze: Annotated[bool, Option("--freeze", help="Freeze the lists and settings as the plan.")] = False,
    lexicon: options.Lexicon = None,
    match: options.Match = None,
    encoder: options.Encoder = None,
    as_json: Json = False,
) -> None:
    """Show the history of a session's word lists, or freeze them before seeing results."""
    from workbench.association.compare import describe
    from workbench.association.functions import planned

    settings = given(match=match, encoder=encoder)
    if not (freeze or lexicon or settings or session.exists()):
        raise UserError(f"There is no session {session}.")
    with Session(session) as opened:
        audit = opened.audit
        if lexicon or settings:
            audit.adopt(planned(audit, lexicon, settings))
        if freeze:
            audit.freeze()
        if as_json:
            print_json({"frozen_at": audit.frozen_at, "history": plain(audit.history())})
        else:
            print_sheet(describe.history(audit.history(), audit.frozen_at))
