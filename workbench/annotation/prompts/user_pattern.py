"""The user's own regular expression for replies. RE2 runs it, so no pattern can backtrack without end."""

from functools import lru_cache
from itertools import islice
from typing import Any

from workbench.errors import UserError
from workbench.text.display import well_formed

LONGEST_PATTERN = 1000
MOST_MATCHES = 50
EXAMPLE = r"Verdict: (\d+)"


@lru_cache(maxsize=16)
def compiled(pattern: str) -> Any:
    """Raises what is wrong with a pattern."""
    import re2  # type: ignore[import-untyped, unused-ignore]

    if len(pattern) > LONGEST_PATTERN:
        raise UserError(f"A pattern has at most {LONGEST_PATTERN:,} characters.")
    options = re2.Options()
    options.log_errors = False
    try:
        expression = re2.compile(f"(?m){well_formed(pattern)}", options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        raise UserError(
            f"The pattern is not valid ({reason}). It takes RE2's syntax, "
            "which has no lookahead, lookbehind or backreference."
        ) from error
    if expression.groups != 1:
        raise UserError(
            f"A pattern needs one group in parentheses, around the rating, as in `{EXAMPLE}`. "
            f"This one has {expression.groups or 'none'}. Write any other group as `(?:...)`."
        )
    return expression


def captures(pattern: str, text: str) -> list[str]:
    """What the pattern's group holds at each match. Past the limit, an empty text stands for the rest."""
    lines = well_formed(text).replace("\r\n", "\n").strip()
    matches = list(islice(compiled(pattern).finditer(lines), MOST_MATCHES + 1))
    found = [match[1] for match in matches if match[1]]
    return [*found, ""] if found and len(matches) > MOST_MATCHES else found
