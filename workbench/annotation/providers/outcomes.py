"""From an opened reply to its outcome, for a reply that has just arrived and for a stored one alike."""

from workbench.annotation.parsing import parse
from workbench.annotation.prompts.tasks import Task
from workbench.annotation.providers import Reply
from workbench.annotation.records import Outcome


def outcome_of(reply: Reply, task: Task) -> tuple[Outcome, float | None]:
    """The provider's own word on a refusal or a fault goes before anything that the text says."""
    if reply.ending == "refusal":
        return "refusal", None
    if reply.ending in ("error", "malformed"):
        return "error", None
    return parse(reply.text, task, cut_off=reply.ending == "cut_off")
