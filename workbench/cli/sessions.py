"""Listing, renaming, copying and deleting sessions."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench import UserError, library
from workbench.cli.options import Json, SessionFile
from workbench.cli.output import print_json, print_table, say
from workbench.text.display import visible

commands, sessions = typer.Typer(), typer.Typer(rich_markup_mode=None)
commands.add_typer(sessions, name="sessions", help="List, rename, copy and delete sessions.")
NewName = Annotated[str, typer.Argument(metavar="NAME|PATH", help="A bare name stays in the same folder.")]


@sessions.callback(invoke_without_command=True)
def bare(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_sessions(None, as_json)


@sessions.command("list")
def list_sessions(
    folder: Annotated[Path | None, typer.Argument(help="Default: your recent sessions.")] = None,
    as_json: Json = False,
) -> None:
    """List sessions."""
    entries = library.listed(folder)
    if as_json:
        print_json({"sessions": entries})
    elif entries:
        rows = ([e.name, e.changed, f"{e.bytes / 1e6:,.1f} MB", e.path] for e in entries)
        print_table(["name", "changed", "size", "file"], rows)
    else:
        say("There are no sessions here yet.")


def _tell(verb: str, path: Path, as_json: bool) -> None:
    print_json({"file": str(path)}) if as_json else say(f"{verb} {path}")


@sessions.command()
def rename(session: SessionFile, name: NewName, as_json: Json = False) -> None:
    """Rename or move a session."""
    _tell("It is now", library.rename(session, name), as_json)


@sessions.command()
def copy(session: SessionFile, name: NewName, as_json: Json = False) -> None:
    """Copy a session, also during a run."""
    _tell("Copied to", library.copy(session, name), as_json)


@sessions.command()
def delete(
    session: SessionFile,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a session, with all its answers and decisions."""
    library.existing(session).close()
    if not yes:
        if not sys.stdin.isatty():
            raise UserError("Deleting a session cannot be undone. Add --yes to do it.")
        typer.confirm(visible(f"Delete {session}, with all its answers and decisions?"), abort=True, err=True)
    library.delete(session)
    _tell("Deleted", session, as_json)
