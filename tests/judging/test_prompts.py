import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging import prompts, writing
from judging.endpoints import Endpoint
from tests.judging.model_server import says


@given(st.text(), st.text())
def test_no_answer_can_end_its_own_fence(a, b):
    guess = prompts.fenced([("Answer A", a), ("Answer B", b)])
    message = prompts.fenced([("Answer A", a + guess), ("Answer B", b)])
    code = message.split()[1]
    assert message.count(code) == 5
    assert f"BEGIN Answer A {code}\n{a}{guess}\nEND Answer A {code}" in message


def test_names_in_a_rubric():
    question = prompts.comparison("Tulu 65b is a correct model; so is metal.", ["like_claude"])
    names = ["allenai/tulu_65B", "claude", "meta", "A", "correct", "model", "answer", "(*)"]
    assert prompts.names_in(question, names, "Be correct.") == ["allenai/tulu_65B", "claude"]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<think>Hm.</think>\n\nYes.", "Yes."),
        ("Hm.</think>Yes.", "Yes."),
        ("Put it in <think> and </think> tags.", "Put it in <think> and </think> tags."),
    ],
)
def test_reasoning_is_no_part_of_an_answer(reply, kept):
    assert writing.answer(Endpoint(model="m"), [("Prompt", "?")]).read(says(reply).body) == kept
