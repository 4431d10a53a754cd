"""The command `cache`."""

from typing import Annotated

import typer

from workbench.cli.options import Json
from workbench.cli.output import print_json, print_table, say
from workbench.files import cache, cache_folder

commands = typer.Typer()


@commands.command("cache")
def show_cache(
    clear: Annotated[bool, typer.Option("--clear", help="Empty it. Sessions lose nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Show where the cache is and how large, or clear it."""
    freed = cache.clear() if clear else cache.trim()
    sizes, cap = cache.sizes(), cache.cap_bytes()
    if as_json:
        print_json({"folder": str(cache_folder()), "bytes": sizes, "cap_bytes": cap, "freed_bytes": freed})
        return
    say(f"{cache_folder()}, capped at {cap / 1e9:g} GB" + (f"; freed {freed / 1e6:,.0f} MB" if freed else ""))
    print_table(["part", "MB"], [(part, f"{size / 1e6:,.1f}") for part, size in sizes.items()])
