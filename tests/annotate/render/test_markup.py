import json
import re
from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.model.messages import MASK
from annotate.render.markup import MAX_CHARACTERS, highlight, maths, render


def shown(text):
    return unescape(re.sub("<[^>]*>", "", render(text))).strip()


def missing_words(text):
    # Maths sets x_1 as two elements and turns commands into symbols.
    visible = shown(text)
    words = re.findall(r"\\[A-Za-z]+|([^\W_]+)" if "<math" in render(text) else r"[^\W_]+", text)
    return [word for word in words if word not in visible]


def elements(text):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(render(text))
    return found


def tags(text):
    return [tag for tag, _ in elements(text)]


@pytest.mark.parametrize("text", ["", " \n\t"])
def test_blank_text_gives_nothing(text):
    assert render(text) == ""


def test_ordinary_markdown_is_formatted():
    assert tags("# T\n**a** *b* ~~c~~ `d`\ne\n\n> q\n\n- f\n\n---") == [
        *("h1", "p", "strong", "em", "s", "code", "br", "blockquote", "p", "ul", "li", "hr")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<think>hm</think> <div onclick=x>a</div> <!-- note --> <script>alert(1)</script>",
        '[1]: https://example.com "Title"',
        "[^1]: note",
        "\"a\" -- 'b' ... (c) -> >= :smile: :red[x]",
        "&amp; &lt; &#0; <https://example.com>",
        "2*3*4 and x**2 + y**2 and (a+b)*(c+d)*(e+f)",
        "__init__ and snake_case_name",
        "src/*.py, lib/*.js",
        r"\\server\share and \d+\.\d+",
        "handlers[0](event)",
        "42.",
        "007) Bond",
        "+ 30",
        "*",
        "#",
        "---",
        "$5 and $10",
        "$5-$10, US$3 or 4$",
        "between 5 $ and 10 $",
        "$HOME/$USER and $PATH:$GOPATH and ${a}${b}",
        "$$ is the pid and $$ again",
        "原价$5\uff0c现价4$",
    ],
)
def test_text_is_shown_as_written(text):
    assert shown(text) == text


def test_an_ordered_list_keeps_its_own_numbers():
    assert shown("1. a\n5. b\n9. c") == "1. a\n5. b\n9. c"


def test_indentation_outside_a_fence_stays():
    assert shown("if x:\n  y") == "if x:\n\u00a0\u00a0y"


def test_characters_that_html_cannot_carry_are_marked():
    assert shown("a\0b\ud800c") == "a\ufffdb\ufffdc"


def test_links_and_images_are_text():
    assert render('[*a*](https://e.com/é%20 "T") ![b](c.png)') == (
        '<p dir="auto"><em>a</em> <span class="address">https://e.com/é%20 "T"</span> '
        '<span class="image">b</span> <span class="address">c.png</span></p>\n'
    )


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| 1 | 2 | 3 | 4 |", ["1", "2 | 3 | 4"]),
        ("| `x|y` | 2 |", ["x|y", "2"]),
        (r"| x\|y | 2 |", ["x|y", "2"]),
        ("| $|x|$ | 2 |", ["|x|", "2"]),
        ("| 1 |", ["1", ""]),
    ],
)
def test_a_table_row_keeps_all_its_cells(row, cells):
    html = render(f"| a | b |\n|---|--:|\n{row}")
    assert html.startswith('<div class="table" dir="auto"><table>')
    assert '<td class="right">' in html
    assert [re.sub("<.*?>", "", cell) for cell in re.findall("<td.*?</td>", html)] == cells


def test_only_a_named_language_is_coloured():
    assert '<span class="k">def</span>' in render("```Python\ndef f(): pass\n```")
    assert "span" not in tags("```\ndef f(): pass\n```\n```nonesuch\ndef f(): pass\n```")


@pytest.mark.parametrize("language", sorted(highlight.LANGUAGES))
def test_code_and_its_info_line_are_unchanged(language):
    code = '\n\tif (a < b) { "$x$ &amp; *y*" }\n\nend'
    assert shown(f"```{language} title=x\n{code}\n```") == f"{language} title=x\n{code}"


@pytest.mark.parametrize("code", ["int" + " " * 200 + "x;", "int x;\n" * 1200], ids=["gap", "long"])
def test_code_that_is_costly_to_colour_is_left_plain(code):
    assert tags(f"```c\n{code}\n```") == ["div", "pre", "code"]


def test_colouring_stops_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(highlight, "_SECONDS", -1)
    assert "<code>import late\n</code>" in render("```python\nimport late\n```")


def test_direction_is_found_for_outer_blocks_and_fixed_for_code():
    assert elements("- `x` שלום\n\nكيف\n\n    y") == [
        ("ul", {"dir": "auto"}),
        ("li", {}),
        ("code", {"dir": "ltr"}),
        ("p", {"dir": "auto"}),
        ("pre", {"dir": "ltr"}),
        ("code", {}),
    ]


def test_a_mask_is_marked_in_prose_and_is_never_a_link():
    assert render(f"**{MASK}** {MASK}(a.com) `{MASK}`").count('<span class="masked">') == 2


@pytest.mark.parametrize(
    "text",
    [
        "<b>" + "a" * MAX_CHARACTERS,
        "[" * 5000,
        ">" * 30 + " deep",
        "- " * 15 + "deep",
        "|a" * 100 + "\n" + "|-" * 100 + "\nb" * 200,
    ],
    ids=["long", "brackets", "quotes", "lists", "cells"],
)
def test_what_markdown_cannot_handle_is_plain_text(text):
    assert elements(text) == [("div", {"class": "plain", "dir": "auto"})]
    assert shown(text) == text


@pytest.mark.parametrize("text", ["$x$", "the $n$th", "$ x^2 $", r"\(a*b*c\)", "是$x_1$的", "$5$"])
def test_inline_maths(text):
    assert ("math", {}) in elements(text)


@pytest.mark.parametrize(
    "text",
    [
        "$$x$$",
        r"so \[ x \] is",
        "$$\na\n- b\n+ c\n=\nd\n$$",
        "Thus:\n\\[\na\n\n- b\n\\]\nas shown.",
        "Thus $$a\n- b$$ as shown.",
        "1. Step:\n   $$\n   a\n   - b\n   $$\n2. Next",
        "1. Step: \\[\na\n- b\n\\]",
        "> $$\n> a\n> - b\n> $$",
        "$$" + r"\sin(\theta) \bigl[\left(\sqrt[3]{x^{(i)}}\right)\bigr] [0, 1)" * 12 + "$$",
        r"$$\widetilde{x} \tag{2}$$",
    ],
)
def test_display_maths(text):
    assert elements(text).count(("math", {"display": "block"})) == 1
    assert not {"ul", "h1", "code"} & set(tags(text))


@pytest.mark.parametrize("text", ["`$x$`", "```\n$$\nx\n$$\n```", "$a `b$`", r"\$x\$", r"\[1\]"])
def test_not_maths(text):
    assert "math" not in tags(text)


@pytest.mark.parametrize(
    "text",
    [
        r"$\nonesuch{a_1} <b>$",
        r"\[\frac{1}{\]",
        r"$\phantom{secret}$",
        r"$\color{white}x$",
        r"$x = 5 apples in all$",
        rf"$\text{{{MASK}}} \oops$",
        "$$y=" + "f(" * 12 + "$$",
        "$$y=" + r"(\hat)" * 12 + "$$",
        "$$" + "x+" * maths.MAX_FORMULA + "1$$",
    ],
    ids=lambda text: text[:20],
)
def test_maths_that_would_fail_or_hide_text_shows_its_source(text):
    assert ("code", {"class": "tex", "dir": "ltr"}) in elements(text)
    assert shown(text) == text


def test_maths_keeps_percentages_line_breaks_and_alignment():
    assert shown("$x = 50% + y$") == "x=50%+y"
    assert tags(r"$$a \\ b$$").count("mtr") == 2
    assert shown(r"$$\begin{align}a&=b\end{align}$$") == "a=b"
    aligned = elements(r"$$\begin{aligned}a&=\boxed{b}\end{aligned}$$")
    assert ("mtd", {"class": "right join-right"}) in aligned
    assert ("menclose", {"notation": "box"}) in aligned


SYNTAX = [
    *' \n*_`[]()<>|$#!\\"&;:-+=^{}%',
    *("\n\n", "\n    ", "\n- ", "\n> ", "\n7. ", "\n```", "\n```c\n", "~~", "**", "]: ", "$$"),
    *("](http://e.com/", "](a.png ", "![", "\n|-|-|\n", "\\(", "\\)", "\\[", "\\]", MASK),
    *("<script>", "<img src=x onerror=y>", "<a href='x' id=y>", "<math><style>", "</p>", "<!--"),
    *("[x](javascript:y)", r"$\href{x}{y}$", r"$\text{<img src=x>}$", r"$\eqref{x}$"),
]
# Each word is numbered, so that one copy on screen cannot stand in for another.
DOCUMENTS = st.lists(st.sampled_from(SYNTAX) | st.none(), min_size=5, max_size=40).map(
    lambda parts: "".join(part or f"w{index}é" for index, part in enumerate(parts))
)


@settings(max_examples=500)
@given(DOCUMENTS)
def test_every_word_is_shown(text):
    assert [word for word in re.findall(r"w\d+é", text) if word not in shown(text)] == []


@settings(max_examples=300)
@given(DOCUMENTS | st.text())
def test_only_inert_tags_and_attributes_come_out(text):
    inert = (
        r"p|br|hr|h\d|blockquote|[uo]l|li|em|strong|s|code|pre|span|div|table|t(head|body|[rhd])"
    )
    for tag, attributes in elements(text):
        assert tag in maths.TAGS or re.fullmatch(inert, tag)
        assert set(attributes) <= (maths.ATTRIBUTES if tag in maths.TAGS else {"class", "dir"})
        assert not {"style", "href", "src", "id"} & set(attributes)


def test_every_word_of_the_real_responses_is_shown(public):
    def lines(name):
        with (public / name).open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    texts = [row["response"] for row in lines("peer-rank/responses.jsonl")]
    for name in ("phi-3", "phi-3-dpo"):
        for row in lines(f"formats/fastchat/{name}.jsonl"):
            texts += row["choices"][0]["turns"]
    for row in json.loads((public / "pandalm/testset-v1.json").read_text(encoding="utf-8")):
        texts += [str(row["response1"]), str(row["response2"])]
    assert len(texts) > 2000
    assert [text for text in texts if missing_words(text)] == []
