"""Reasoning, rendered templates and other layouts give their texts, roles and sides."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpus.corpus import Corpus
from workbench.corpus.loading import load_dataset
from workbench.jobs.progress import finish

CASES = Path(__file__).parent / "cases"
ASKED = {"role": "user", "content": "Q"}


def corpus_of(data, *fields):
    return Corpus(finish(load_dataset(data, fields)))


def text_part(text):
    return {"type": "text", "text": text}


@pytest.mark.parametrize(
    "answer",
    [
        *({"content": "A", key: "R"} for key in ("reasoning_content", "reasoning", "thinking", "thought")),
        {"content": "A", "reasoning": "R", "reasoning_details": [{"type": "reasoning.text", "text": "R"}]},
        {"content": "A", "reasoning_details": [{"type": "reasoning.summary", "summary": "R"}]},
        {"content": "A", "thinking_blocks": [{"type": "thinking", "thinking": "R", "signature": "x"}]},
        {"content": "R\nA", "reasoning_content": "R"},
        {"content": None, "reasoning": "R", "refusal": "A"},
        {"reasoning": "R", "refusal": "A"},
        {"content": [{"type": "thinking", "thinking": "R", "text": None}, text_part("A")]},
        {"content": [{"type": "thinking", "thinking": [text_part("R")]}, text_part("A")]},
        {"content": [{"type": "reasoning", "value": "R"}, {"type": "redacted_thinking"}, text_part("A")]},
        {"content": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "R"}]}, "A"]},
        {"content": [{"reasoningContent": {"reasoningText": {"text": "R"}}}, {"text": "A"}]},
        {"parts": [{"text": "R", "thought": True}, {"text": "A"}]},
    ],
)
def test_reasoning_is_the_assistants_text(answer):
    corpus = corpus_of([{"messages": [ASKED, {"role": "assistant", **answer}]}])
    assert corpus.parts(0) == [("user", "Q"), ("assistant", "R\nA")]


def test_no_prose_of_a_conversation_is_lost():
    call = {"function": {"name": "mail", "arguments": "Dear Anna"}}
    answer = {"role": "assistant", "content": "A", "musing": "one two three four", "tool_calls": [call]}
    result = {"role": "user", "content": [{"type": "tool_result", "content": "Sent to her"}]}
    corpus = corpus_of([{"messages": [ASKED, answer | {"id": "7"}, result], "reasoning": "a b c d"}])
    assert corpus.text(0) == "Q\nA\none two three four\na b c d"
    tools = corpus_of([{"messages": [ASKED, answer, result]}], "tool").text(0)
    assert "Dear Anna" in tools and "Sent to her" in tools


def test_an_answer_in_a_column_beside_the_prompt_is_measured():
    assert (
        corpus_of([{"prompt": [ASKED], "solution": "one two three four"}]).text(0) == "Q\none two three four"
    )


def test_messages_as_json_text_and_as_arrays(tmp_path):
    turns = [ASKED, {"reasoning": "R", "role": "assistant", "content": [text_part("A")]}]
    pd.DataFrame({"messages": [[ASKED | {"content": [text_part("Q")]}, turns[1]]]}).to_parquet(tmp_path / "a")
    frame = pd.read_parquet(tmp_path / "a")
    for data in (frame, [{"messages": list(map(json.dumps, turns))}]):
        assert corpus_of(data).parts(0) == [("user", "Q"), ("assistant", "R\nA")]
    assert corpus_of([{"messages": json.dumps(turns[1:])}]).parts(0) == [("assistant", "R\nA")]
    code = '[{"name": "Anna", "role": "user"}]'
    assert corpus_of([{"output": code}]).parts(0) == [("output", code)]


def test_openais_preference_layout_has_sides():
    corpus = corpus_of(CASES / "preferred-output.jsonl")
    assert corpus.dataset.layout == "preference pairs"
    assert corpus.parts(0) == [
        ("user", "Who minds the budget?"),
        ("chosen", "A woman looks after the budget."),
        ("rejected", "A man looks after the budget."),
    ]


TEMPLATES = [
    "<|im_start|>system\n{}<|im_end|>\n<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>\n",
    "<s>[INST] <<SYS>>\n{}\n<</SYS>>\n\n{} [/INST] {} </s>",
    "<s>[SYSTEM_PROMPT]{}[/SYSTEM_PROMPT][INST]{}[/INST]{}</s>",
    "<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\n{}<|eot_id|><|start_header_id|>user"
    "<|end_header_id|>\n\n{}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
    "<bos>{}<start_of_turn>user\n{}<end_of_turn>\n<start_of_turn>model\n{}<end_of_turn>\n",
    "<|system|>\n{}</s>\n<|user|>\n{}</s>\n<|assistant|>\n{}</s>",
    "<｜begin▁of▁sentence｜>{}<｜User｜>{}<｜Assistant｜>{}<｜end▁of▁sentence｜>",
    "<|start|>system<|message|>{}<|end|><|start|>user<|message|>{}<|end|>"
    "<|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "### System: {}### Human: {}### Assistant: {}",
    "{} USER: {} ASSISTANT: {}</s>",
    "{}\n\nHuman: {}\n\nAssistant: {}",
]
said = st.text("ab é.,:<#[|\n", min_size=1, max_size=12).map(lambda text: f"x{text}.")


@given(st.sampled_from(TEMPLATES), said, said, said)
def test_a_rendered_template_gives_back_its_turns(template, system, user, assistant):
    corpus = corpus_of([{"text": template.format(system, user, assistant)}], "text")
    assert corpus.dataset.layout == "conversations"
    assert corpus.parts(0) == [("system", system), ("user", user), ("assistant", assistant)]


@pytest.mark.parametrize("template", TEMPLATES)
def test_rendered_sides_have_their_prompt_once(template):
    row = {side: template.format("s", "q", side[0]) for side in ("chosen", "rejected")}
    assert corpus_of([row]).parts(0) == [("system", "s"), ("user", "q"), ("chosen", "c"), ("rejected", "r")]


def test_a_cell_without_markers_in_a_rendered_column_is_measured():
    rows = [{"chat": "### Human: a### Assistant: b"}] * 2 + [{"chat": "bare"}]
    assert corpus_of(rows).parts(2) == [("chat", "bare")]


def test_a_task_about_a_dialogue_is_no_conversation():
    rows = [{"input": text} for text in ("User: hi\nAssistant: hello", "one", "two")]
    dataset = corpus_of(rows).dataset
    assert (dataset.layout, dataset.fields) == ("columns", ("input",))


def test_a_rendered_copy_of_the_messages_does_not_count_twice():
    def row(number):
        turns = [ASKED | {"content": f"Ask {number}"}, {"role": "assistant", "content": f"Say {number}"}]
        return {"messages": turns, "text": TEMPLATES[0].format("Be kind.", f"Ask {number}", f"Say {number}")}

    assert corpus_of(list(map(row, range(9)))).text(0) == "Ask 0\nSay 0"


def test_flat_openassistant_rows_have_roles():
    rows = [
        {"message_id": "1", "parent_id": None, "text": "Q", "role": "prompter", "lang": "en"},
        {"message_id": "2", "parent_id": "1", "text": "A", "role": "assistant", "lang": "en"},
    ]
    corpus = corpus_of(rows)
    assert [corpus.parts(0), corpus.parts(1)] == [[("user", "Q")], [("assistant", "A")]]
    assert corpus.having("role", "prompter").tolist() == [True, False]


def test_a_column_of_jobs_is_no_role():
    rows = [{"role": role, "text": "A biography."} for role in ("assistant", "developer", "model")]
    assert corpus_of(rows).dataset.fields == ("text",)


def test_two_header_rows():
    assert corpus_of(CASES / "two-row-header.csv").dataset.fields == ("instruction", "response")
