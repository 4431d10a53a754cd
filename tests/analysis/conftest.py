import shutil

import numpy as np
import pytest
from scipy import stats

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


@pytest.fixture(params=[20, pytest.param(150, marks=pytest.mark.slow)])
def rates(request):
    """The share of seeds for which each of a trial's named events happens."""

    def run(trial, times=1):
        trials = [trial(seed) for seed in range(request.param * times)]
        shares = {name: float(np.mean([each[name] for each in trials])) for name in trials[0]}
        print(f"\n{request.node.name}, {len(trials)} trials: {shares}")
        run.five_percent = stats.binom.ppf(0.995, len(trials), 0.05) / len(trials)
        return shares

    return run
