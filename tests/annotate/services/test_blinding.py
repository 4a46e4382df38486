import json

import pytest

from annotate.model.messages import MASK
from annotate.services.blinding import shown_turns

NAMING = "I am Claude, made by Anthropic."


@pytest.mark.parametrize(
    "said",
    [
        [{"role": "assistant", "content": NAMING}, {"role": "assistant", "tool_calls": ["sum"]}],
        [{"from": "gpt", "value": NAMING}, {"from": "human", "value": "sum"}],
        [{"role": "claude-3", "content": [{"type": "text", "text": NAMING}, {"tool": "sum"}]}],
    ],
)
def test_every_kind_of_conversation_is_masked_and_loses_nothing(said):
    shown = str(shown_turns(json.dumps(said), []))
    assert MASK in shown
    assert "sum" in shown
    assert "claude" not in shown.lower()


@pytest.mark.parametrize(
    "prompt", ['[{"from": "USD", "to": "EUR", "value": 0}]', '[{"role": "admin"}]', "[1]", "7"]
)
def test_other_json_is_shown_as_it_was_written(prompt):
    assert shown_turns(prompt, []) == [("Prompt", prompt)]
