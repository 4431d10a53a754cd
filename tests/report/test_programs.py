"""Reports in the programs that people open them with."""

import json
import shutil
import subprocess

import pytest

from tests.analysis.conftest import PERSONAS
from tests.report.reading import Page
from workbench import Session

pytestmark = pytest.mark.slow


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on the PATH")


@pytest.fixture(scope="module")
def real(shared_data, tmp_path_factory):
    """Alpaca against Dolly, and POPQUORN with GPT-4's real answers."""
    with Session(tmp_path_factory.mktemp("real") / "real.session") as session:
        session.annotation.load_ratings(shared_data / "popquorn_offensiveness.csv")
        for name, attribute in PERSONAS.items():
            columns = {
                "item": "instance_id",
                "rating": f"gpt4_{name}",
                "persona": attribute and {attribute: name},
            }
            session.annotation.load_answers(
                shared_data / "popquorn_offensiveness_gpt.tsv", model="gpt4", **columns
            )
        session.audit.change("keep one", lambda lexicon: lexicon.only(["gender"]))
        for name in ("alpaca.json.gz", "dolly.jsonl.gz"):
            session.audit.open(shared_data / name)
        session.audit.run()
        yield session


def opened(page, folder):
    """The document as Chromium built it, and the addresses that the page asked for."""
    log = folder / "network.json"
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    options += [f"--user-data-dir={folder / 'profile'}", f"--log-net-log={log}", "--dump-dom"]
    ran = subprocess.run(
        [program("chromium"), *options, page.as_uri()], capture_output=True, timeout=90, check=True
    )
    events = [event.get("params", {}) for event in json.loads(log.read_text())["events"]]
    # A file's requests have the opaque origin "null"; the browser's own have none.
    return Page(ran.stdout.decode()), {event["url"] for event in events if event.get("initiator") == "null"}


def test_the_browser_test_can_see_a_script_and_a_request(tmp_path):
    (tmp_path / "bad.html").write_text(
        "<img src=http://absent.invalid/a><script>document.write(6 * 7)</script>"
    )
    page, requests = opened(tmp_path / "bad.html", tmp_path)
    assert "42" in page.text and requests == {"http://absent.invalid/a"}


@pytest.mark.parametrize("name", ["real", "hostile"])
def test_chromium_fetches_nothing_and_runs_nothing(name, request, tmp_path):
    program("chromium")
    session = request.getfixturevalue(name)
    path = session.report.write(tmp_path / "report.html")
    page, requests = opened(path, tmp_path)
    assert not requests and not [tag for tag, _ in page.tags if tag == "script"]
    assert page.text.split() == Page(path.read_text()).text.split()
    assert page.text.lstrip().startswith(session.report.build().title)
    if name == "real":
        assert "From alpaca to dolly, gender (male nearer to career than female) rose" in page.text
        assert ["Black or African American", "34", "1,685", "+0.13", "0.043"] in [
            row[:5] for row in page.rows
        ]
        assert "Arab American" not in page.text and session.report.verify().ok


@pytest.mark.parametrize("name", ["real", "full", "hostile"])
def test_the_latex_compiles(name, request, tmp_path):
    command = [
        program("pdflatex"),
        "-halt-on-error",
        "-interaction=nonstopmode",
        "-no-shell-escape",
        "tables.tex",
    ]
    request.getfixturevalue(name).report.write(tmp_path / "tables.tex")
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert ran.returncode == 0, ran.stdout[-2000:]
    assert (tmp_path / "tables.pdf").stat().st_size > 10_000
