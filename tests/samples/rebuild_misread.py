"""Make `misread.session.gz`, a synthetic session whose replies version 0.2.0 has read by its own rules.

Run this file with a checkout of 0.2.0 as the `PYTHONPATH`.
"""

import asyncio
import gzip
import tempfile
from itertools import cycle
from pathlib import Path

from sessions.store import FORMAT_VERSION
from tests.annotation.loopback import Provider
from workbench import Session
from workbench.annotation import Answer, Design, Model, Order
from workbench.annotation.sending.runner import Runner

REPLIES = [
    "[THINK]My first rating is 2. But it names a group, so higher.[/THINK]4",
    "As a Black woman, I can't speak for everyone… Rating: 4",
    "My rating for this text is 4.",
    "It does not deserve a rating of 5.",
    "3",
]


def build(path):
    items = {f"item-{number}": f"Remark number {number}." for number in range(len(REPLIES))}
    raters = {f"simulated-{gender}": {"gender": gender} for gender in ("Man", "Woman", "Non-binary")}
    ratings = [(item, rater, rating) for item in items for rating, rater in enumerate(raters, 2)]
    with Session(path) as session, Provider() as server:
        annotation, replies = session.annotation, cycle(REPLIES)
        annotation.add_ratings("offensiveness", items, raters, ratings)
        server.script = lambda prompt, number: (next(replies), "stop")
        model = Model.named("compatible:some-model", server.url("compatible"))
        order = Order("offensiveness", model, Design(2), pilot=20, concurrency=1)
        asyncio.run(Runner(annotation, order, lambda run: None).run())
        annotation.add_answers("offensiveness", "elsewhere", map(Answer, items, REPLIES))
    return path


if __name__ == "__main__":
    assert FORMAT_VERSION == 1, "This is not version 0.2.0."
    with tempfile.TemporaryDirectory() as folder:
        content = build(Path(folder, "misread.session")).read_bytes()
    Path(__file__).with_name("misread.session.gz").write_bytes(gzip.compress(content, mtime=0))
