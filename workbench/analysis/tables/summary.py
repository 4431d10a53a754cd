"""The answers to the four questions, as paragraphs."""

from collections.abc import Iterator

from workbench.analysis.results import Findings
from workbench.document.model import Text


def alerts(found: Findings) -> list[Text]:
    return [Text(alert.text, "alert") for alert in found.alerts]


def answers(found: Findings) -> Iterator[Text]:
    for question in found.questions:
        yield Text(question.question, "subheading")
        for answer in question.answers:
            lead, _, context = answer.partition("\n")
            yield Text(lead)
            if context:
                yield Text(context, "note")
