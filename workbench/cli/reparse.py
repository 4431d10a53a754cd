"""Parsing stored replies again."""

from typing import Annotated

from typer import Option, Typer

from workbench.cli.options import Json, SessionFile, TaskName
from workbench.cli.output import confirmed, note, print_json, say
from workbench.library import existing

commands = Typer()


@commands.command()
def reparse(
    session: SessionFile,
    task: TaskName = None,
    pattern: Annotated[
        str | None,
        Option(metavar="REGEX", help="Your own pattern, with one group around the rating. '' removes it."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change; store nothing.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Store the changes without being asked.")] = False,
    as_json: Json = False,
) -> None:
    """Parse the stored replies again, after showing what would change. Nothing is sent or paid for."""
    with existing(session) as opened:
        found = opened.annotation.preview_reparse(task, pattern)
        if not dry_run:
            if not found.is_idle:
                note(f"{found}\n")
                if not yes:
                    confirmed("Store this? [y]es or [n]o", "Nothing was changed.")
            found = opened.annotation.reparse(found)
    if as_json:
        print_json(found)
    else:
        say(str(found) if dry_run else found.headline)
