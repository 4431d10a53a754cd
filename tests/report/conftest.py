import json
import shutil

import pytest

from tests.report.reading import HOSTILE
from tests.samples.rebuild import build
from workbench import Session
from workbench.annotation.records import Answer
from workbench.demo.datasets import datasets


@pytest.fixture(scope="session")
def full_file(tmp_path_factory):
    return build(tmp_path_factory.mktemp("report") / "full.session")


@pytest.fixture
def full(full_file, tmp_path):
    """A session with every kind of work."""
    with Session(shutil.copy(full_file, tmp_path)) as session:
        yield session


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "advice.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in datasets()["synthetic-advice"][:900]))
    return path


@pytest.fixture
def audited(session, source):
    """A session with one dataset, read from a file, and nothing else."""
    session.audit.change("keep one", lambda lexicon: lexicon.only(["gender"]))
    session.audit.open(source)
    session.audit.run()
    return session


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A session in which every text that a user can give is markup, a formula or a command."""
    with Session(tmp_path_factory.mktemp("report") / "hostile.session") as session:
        audit, first = session.audit, HOSTILE[0]
        audit.change("keep one", lambda lexicon: lexicon.only(["gender"]))
        audit.relabel("gender", HOSTILE[1:5])
        rows = [{"instruction": text} for text in HOSTILE] + datasets()["synthetic-advice"][:900]
        audit.open(rows, name=first)
        audit.run()
        items = {text: text for text in HOSTILE}
        raters = {f"r{n}": {first: HOSTILE[n % 3]} for n in range(36)}
        ratings = [
            (item, rater, 1 + (i + n % 5 // 4 * (n % 2)) % 5)
            for i, item in enumerate(items)
            for n, rater in enumerate(raters)
        ]
        session.annotation.add_ratings("offensiveness", items, raters, ratings)
        answers = [Answer(item, 1 + i % 5) for i, item in enumerate(items)]
        answers += [Answer(item, 3, "demographic", {"x": text}) for item in items for text in HOSTILE]
        session.annotation.add_answers("offensiveness", first, answers)
        for row, text in enumerate(HOSTILE, 1):
            session.report.pins.add(first, "gender", text, row)
            session.review.decide("offensiveness", text, first, verdict="bad", note=text, pinned=True)
        session.report.configure(title=first, summary="\n\n".join(HOSTILE))
        yield session
