"""The whole command line: the commands that open the app, and those of `workbench.cli`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from workbench import cli
from workbench.cli import output
from workbench.cli.options import Json
from workbench.files import consent

ABOUT = """Audit fine-tuning data for stereotypes, and LLM annotators for whose judgement they follow.

Without a command, offers your recent sessions."""


def command_line(launch: Callable[[Path], None]) -> typer.Typer:
    root = typer.Typer(
        help=ABOUT, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )

    @root.command("open")
    def open_session(session: Annotated[Path, typer.Argument(help="Created on first use.")]) -> None:
        """Open a session in the workbench."""
        launch(session)

    @root.command()
    def demo(
        fresh: Annotated[bool, typer.Option("--fresh", help="Discard your changes to it.")] = False,
    ) -> None:
        """Try the workbench on synthetic data. It needs no key and no dataset."""
        from workbench.demo import demo_session

        launch(demo_session(fresh))

    @root.command()
    def keys(as_json: Json = False) -> None:
        """List the app's actions and keys, and check your keys.toml."""
        from screens.keys import keymap, keys_file, listing

        actions = listing(keymap())
        if as_json:
            output.print_json({"file": str(keys_file()), "actions": actions})
        else:
            rows = [(entry["id"], " ".join(entry["keys"]), entry["action"]) for entry in actions]
            output.print_table(["id", "keys", "action"], rows)
            output.note(f'To change a key, write a line such as audit.undo = "ctrl+z" in {keys_file()}')

    @root.command()
    def allow(
        names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As the refusal gave them.")],
    ) -> None:
        """Let sessions use a model, a Hub dataset or an address that you have not typed yourself."""
        consent.allow(*names)

    cli.add_commands(root)
    return root
