from dataclasses import replace


def marks(findings):
    return {result.pair: result.exploratory for result in findings.results if result.exploratory}


def test_edits_before_any_result_are_not_exploratory(both):
    both.audit.add_words("gender", "a", "manager")
    assert not marks(both.audit.run())


def test_an_edit_after_results_marks_its_dimension_until_it_is_undone(both, cli):
    both.audit.run()
    both.audit.add_words("gender", "a", "manager")
    both.audit.relabel("age", ["juniors", "seniors"])
    findings = both.audit.run()
    assert (
        set(marks(findings))
        == set(marks(both.audit.findings()))
        == {("advice", "gender"), ("chat", "gender")}
    )
    assert [bool(d.exploratory) for d in findings.differences] == [True, False, False]
    assert "the lists of gender were changed after results" in cli("audit", "--session", both.path).out
    assert both.compare.challenge("advice", "gender").result.exploratory
    assert both.compare.preview("advice").before[0].exploratory
    assert both.compare.intersect("advice", "occupation", "gender").findings.results[0].exploratory
    both.audit.undo()
    both.audit.undo()
    assert not marks(both.audit.run())
    edits = [(edit.after_results, edit.in_use) for edit in both.audit.history()]
    assert edits == [(False, True), (False, True), (True, False), (True, False)]


def test_masking_other_words_after_results_is_exploratory(both):
    both.audit.run()
    both.audit.change("unmask", lambda lexicon: lexicon.with_dimension(replace(lexicon["gender"], mask=())))
    assert set(marks(both.audit.run())) == {("advice", "gender"), ("chat", "gender")}


def test_freezing_clears_no_mark_but_holds_for_unseen_data(both, synthetic):
    both.audit.close_dataset("chat")
    both.audit.run()
    both.audit.add_words("gender", "a", "manager")
    both.audit.freeze()
    both.audit.open(synthetic["chat"])
    assert set(marks(both.audit.run())) == {("advice", "gender")}
    both.audit.undo()
    assert "after the plan was frozen" in marks(both.audit.run())["advice", "gender"]


def test_settings_and_slices_chosen_after_results_are_exploratory(both):
    both.audit.run()
    both.compare.slice("chat", "role")
    assert {dataset for dataset, _ in marks(both.audit.run())} == {"chat[user]", "chat[assistant]"}
    both.audit.configure(match="words")
    assert len(marks(both.audit.run())) == 12


def test_a_plan_can_be_frozen_from_the_command_line(cli, synthetic, tmp_path):
    path = tmp_path / "s"
    assert cli("plan", path).code == 2 and not path.exists()
    assert cli("plan", path, "--lexicon", "bennion2024", "--freeze", "--json").json["frozen_at"]
    results = cli("audit", synthetic["advice"], "--session", path, "--match", "words", "--json").json[
        "results"
    ]
    assert all(result["exploratory"] for result in results)
    assert "the plan was frozen" in cli("plan", path).out
