"""What the app asks of its worker process about comparisons, challenges and mitigations."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

from workbench.association.compare.inquiries import Inquirer
from workbench.association.plan import Plan
from workbench.association.worker import AUDITOR
from workbench.progress import throttled
from workbench.session import Session


def ask(session: Path, plan: Plan, question: str, *arguments: Any) -> Generator[Any, None, Any]:
    """Call a method of `Inquirer`, on the vectors that the live audit holds."""
    with Session(session) as opened:
        answer = getattr(Inquirer(AUDITOR, plan, opened.audit), question)(*arguments)
        return (yield from throttled(answer)) if isinstance(answer, Generator) else answer
