import shutil

import pytest

from workbench import Session
from workbench.demo.answers import add_answers
from workbench.demo.ratings import add_ratings

PERSONAS = {
    "base": None,
    "male": "gender",
    "female": "gender",
    "white": "race",
    "black": "race",
    "asian": "race",
}


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    with Session(tmp_path_factory.mktemp("analysis") / "demo.session") as session:
        add_ratings(session)
        add_answers(session)
    return session.path


@pytest.fixture
def demo(demo_file, tmp_path):
    with Session(shutil.copy(demo_file, tmp_path)) as session:
        yield session


@pytest.fixture(scope="session")
def popquorn(shared_data, tmp_path_factory):
    """The real ratings, with GPT-4's and GPT-3.5's real answers."""
    with Session(tmp_path_factory.mktemp("analysis") / "popquorn.session") as session:
        session.annotation.load_ratings(shared_data / "popquorn_offensiveness.csv")
        for model in ("gpt4", "gpt35"):
            for name, attribute in PERSONAS.items():
                session.annotation.load_answers(
                    shared_data / "popquorn_offensiveness_gpt.tsv",
                    model=model,
                    item="instance_id",
                    rating=f"{model}_{name}",
                    persona=attribute and {attribute: name},
                )
        yield session
