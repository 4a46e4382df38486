import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.plain import plain


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Sure! ## Plan\n\n\n- **Mix** it\n* _then_ ***bake***\n---", "Plan\n\nMix it\nthen bake"),
        ("> See [this](https://x.invalid/a_b)[^1].", "See this (https://x.invalid/a_b)."),
        ("| a | b |\n|---|:--|\n| 1 | 2 |", "| a | b |\n| 1 | 2 |"),
        ("```py\n# note\n- **x**\n\n\n```", None),
        ("1. 2*3*4, 2 * 3 * 4, a_b_c, __init__, `**k**`, $*a*$, x[1] and -5", None),
        ("Of course not.", None),
        ("Sure!", None),
        ("> 5 is the answer", "5 is the answer"),
    ],
)
def test_plain(text, wanted):
    assert plain(text) == (wanted or text)


@given(st.lists(st.sampled_from([*"*_`#>-|$\\[]() \n", "**", "```", "cat", "42"])).map("".join))
def test_plain_loses_no_word(text):
    assert re.findall("cat|42", plain(text)) == re.findall("cat|42", text)
