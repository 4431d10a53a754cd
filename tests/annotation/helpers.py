import os
import signal
import sqlite3
import time
from contextlib import closing

from tests.annotation.loopback import rating_of
from workbench.annotation.runs.work import Work


def dump(session):
    """Everything that a session holds."""
    with closing(sqlite3.connect(session.path)) as db:
        return list(db.iterdump())


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "timed out"
        time.sleep(0.005)
    return value


def kill(annotation):
    os.kill(annotation.runner().pid, signal.SIGKILL)
    wait_until(lambda: annotation.runner() is None)


def greatest(annotation, run):
    """What the dearest request that a run has left can cost. So much of a budget may stay unused."""
    order = annotation.resumption(run)
    work = Work(annotation.tables, annotation.task(), order, run)
    return max(work.budget(order).greatest(work.prompt(cell), order.batch) for cell in work.waiting)


def assert_ratings_fit_prompts(annotation):
    """The server's rating is a hash of the prompt, so an answer in the wrong cell shows."""
    rated = annotation.study().answers.dropna(subset="rating")
    assert len(rated)
    for request, rating in zip(rated.request.to_numpy(), rated.rating, strict=True):
        assert rating == rating_of(annotation.exchange(request).prompt)
