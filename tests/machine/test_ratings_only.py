"""Opening a session adds nothing that was not asked for."""

import workbench
from screens.app import WorkbenchApp
from tests.driving import drawn, type_at_once, until
from workbench.demo.answers import add_answers
from workbench.demo.ratings import add_ratings


def kept(session):
    return {key: value for key, value in session.store.read("SELECT * FROM state") if key != "screen"}


async def test_a_session_of_ratings_opens_on_them_and_gains_no_audit(session):
    add_ratings(session)
    session.store.put("screen", "audit")
    before, app = kept(session), WorkbenchApp(session)
    async with app.run_test(size=(80, 24)):
        await until(lambda: "Task: offensiveness" in drawn(app))
        assert app.worker.pid is None
        for key in "12":
            type_at_once(app, key)
            await until(lambda key=key: app.current_mode == {"1": "audit", "2": "compare"}[key])
            await until(lambda: "saved" in drawn(app) and not app.screen.working)
    assert kept(session) == before and not session.audit.history()


def test_an_encoder_weat_that_was_asked_for_does_not_lead_a_report_on_ratings(session):
    add_ratings(session)
    add_answers(session)
    first = session.report.build().sections[0].blocks[0]
    workbench.audit(lexicon="bennion2024", session=session.path)
    report = session.report.build()
    assert report.sections[0].blocks[0] == first and "encoder" in [table.name for table in report.tables]
