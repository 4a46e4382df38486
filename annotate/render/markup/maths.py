"""Find TeX in Markdown and convert it to MathML, or show its source where that would lose text."""

import re
import unicodedata
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML

MAX_FORMULA = 3000
MAX_FORMULA_LINES = 60
_MAX_UNCLOSED = 5

TAGS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts"),
    *("mtable", "mtr", "mtd", "menclose", "mpadded", "b", "i"),
}
ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "notation", "linethickness"),
    *("accent", "accentunder", "form", "stretchy", "symmetric", "largeop", "movablelimits"),
    *("lspace", "rspace", "minsize", "maxsize", "width", "height", "depth", "class"),
}

# No formula spans a backtick, so that a stray dollar cannot reach into code, nor its own opener,
# so that a run of unclosed ones is read only once.
FORMULA = re.compile(
    r"\$\$(?P<display>(?:[^$`\\]|\\.)++)\$\$"
    r"|\\\[(?P<bracket>(?:[^`\\]|\\[^\[\]])++)\\\]"
    r"|\\\((?P<paren>(?:[^`\\]|\\[^()])++)\\\)"
    r"|(?<![A-Za-z0-9$])\$(?P<dollar>(?:[^$`\\\n]|\\.)++)\$(?:(?![A-Za-z0-9_${(])|(?=(?:th|s)\b))",
    re.DOTALL,
)
_DELIMITER = re.compile(r"`[^`]*`|\$\$|\\.")
_PROSE = re.compile(r"(?i)[a-z]{2} +[a-z\d]|[a-z\d] +[a-z]{2}|[\u0590-\u08ff\u3000-\ud7af]")
# These convert, but hide or overprint their argument, or lose it along with the styles.
_HIDING = re.compile(
    r"\\(?:[hv]?phantom|label|[gex]?def|let|(?:re)?newcommand|providecommand|(?:text)?color"
    r"|(?:math)?[lrc]lap|m?kern|[hm]skip)(?![A-Za-z])|\\[hm]space\*?\s*\{(?!\d(?:\.\d+)?[a-z])"
)
# math-core lays out with inline styles, which the sanitiser does not let through.
_CLASSES = {
    "text-align: left": "left",
    "text-align: right": "right",
    "padding-left: 0": "join-left",
    "padding-right: 0": "join-right",
    "border-top": "rule-top",
    "border-bottom": "rule-bottom",
    "border-left": "rule-left",
    "border-right": "rule-right",
}
_SIZED = r"(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)"
_BRACKET = re.compile(
    rf"\\(?:left|right|[bB]igg?m?){_SIZED}"
    rf"|(?P<open>[(\[⌜⌞⎰]|\\\{{|\\[bB]igg?l{_SIZED}|\\mathopen|\\ulcorner"
    r"|\\l+(?:[aA]ng|[bB]rac|[vV]ert|ceil|floor|group|corner|paren|moust)[a-z]*)"
    rf"|(?P<close>[)\]]|\\\}}|\\[bB]igg?r{_SIZED}|\\r(?:angle|[vV]ert|ceil|floor)(?![A-Za-z]))"
    r"|\\.|[^\\()\[\]\x80-\U0010ffff]+|.",
    re.DOTALL,
)
# These expand to a pair of brackets, of which an odd argument can swallow the second.
_BRACKET_MACRO = re.compile(
    r"\\(?:pm?od|[bB]ra|[kK]et)(?![A-Za-z]|\s*\{(?:[^\W_]|[ +-]|\\p[sh]i)*\})"
)
_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def plugin(parser: MarkdownIt) -> None:
    """Have `parser` emit a `maths` token, whose content is HTML, for each formula."""
    parser.inline.ruler.before("escape", "maths", _formula)
    parser.block.ruler.before("lheading", "maths", _formula_lines, {"alt": ["paragraph"]})


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax)
    if not match or not _is_maths(match):
        return False
    if not silent:
        state.push("maths", "", 0).content = _html(match)
    state.pos = match.end()
    return True


def _is_maths(match: re.Match[str]) -> bool:
    """Tell a formula from prices, shell variables and brackets that were merely escaped."""
    tex = match[str(match.lastgroup)]
    plainly = any(sign in tex for sign in "\\^=")
    if match.lastgroup == "dollar":
        if tex != tex.strip():
            padded = tex[0] == tex[-1] == " "
            return padded and (plainly or bool(re.fullmatch(r" [A-Za-z](?:_\S+|\(.\))? ", tex)))
        if tex[-1] in "/:,;-(" and not plainly:
            return False
    if match.lastgroup == "bracket" and tex.isalnum():
        return False
    return plainly or (any(map(str.isalnum, tex)) and not _PROSE.search(tex))


def _formula_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep a display formula in one paragraph, though its lines may look like lists or headings."""
    first = state.src[state.bMarks[start] : state.eMarks[start]]
    closer = _awaited(first) if "$$" in first or "\\[" in first else ""
    if not closer:
        return False
    for line in range(start + 1, min(end, start + MAX_FORMULA_LINES)):
        text = state.src[state.bMarks[line] : state.eMarks[line]]
        if "`" in text.partition(closer)[0] or text.lstrip().startswith("~~~"):
            return False
        # Only a delimiter on a line of its own is sure enough to reach over a blank line.
        if state.isEmpty(line) and len(first.split()[-1]) + len(first.split()) > 3:
            return False
        if closer in text:
            break
    else:
        return False
    content = state.getLines(start, line + 1, state.blkIndent, False).strip()
    if not any("\n" in match[0] and _is_maths(match) for match in FORMULA.finditer(content)):
        return False
    if not silent:
        state.push("paragraph_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = content, []
        state.push("paragraph_close", "p", -1)
        state.line = line + 1
    return True


def _awaited(line: str) -> str:
    """The delimiter that would close a display formula left open on this line, if any."""
    closer = ""
    for found in _DELIMITER.findall(line):
        if found == closer:
            closer = ""
        elif not closer:
            closer = {"$$": "$$", "\\[": "\\]"}.get(found, "")
    return closer


def _html(match: re.Match[str]) -> str:
    display = match.lastgroup in ("display", "bracket")
    if mathml := _mathml(match[str(match.lastgroup)], display):
        return f'<span class="{"maths display" if display else "maths"}" dir="ltr">{mathml}</span>'
    return f'<code class="tex" dir="ltr">{escape(match[0])}</code>'


def _mathml(tex: str, display: bool) -> str:
    # Maths drops spaces, so words outside \text would run together.
    words = re.search(r"(?<![\\A-Za-z])[A-Za-z]{2,} +[A-Za-z]{2}", re.sub(r"\{[^{}]*\}", "{}", tex))
    if words or len(tex) > MAX_FORMULA or _HIDING.search(tex):
        return ""
    # A model means a percentage; TeX would take the rest of the line for a comment.
    tex = re.sub(r"(\\.)|%", lambda found: found[1] or r"\%", tex)
    # Automatic numbers would start again from (1) in every formula.
    tex = re.sub(r"(\\(?:begin|end)\{(?:align|equation|gather|multline))\}", r"\1*}", tex)
    tex = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", tex)
    if "\\\\" in tex and "\\begin" not in tex:
        tex = rf"\begin{{gathered}}{tex}\end{{gathered}}"
    # Chromium draws the combining arrow beside its letter instead of above it.
    tex = re.sub(r"\\vec(?![A-Za-z])", r"\\overrightarrow", tex)
    if _unclosed(tex) > _MAX_UNCLOSED:
        return ""
    return re.sub(r'(<\w+[^<>]*?) style="([^"]*)"', _classes, _convert(tex, display))


def _convert(tex: str, display: bool) -> str:
    try:
        return _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError:
        return ""


def _unclosed(tex: str) -> int:
    """Count the brackets that may be left open: each one doubles the time that math-core takes."""
    inside, doubtful = [""], len(_BRACKET_MACRO.findall(tex))
    for token in _BRACKET.finditer(tex):
        first = token[0][0]
        if token["open"] or (not first.isascii() and unicodedata.category(first) == "Ps"):
            inside.append("")
        elif token["close"] and len(inside) > 1:
            # In "(x^)" or "(\text{)}" the bracket belongs to something else and closes nothing.
            doubtful += not _convert(inside.pop(), display=False)
            inside[-1] += " "
        else:
            inside[-1] += token[0]
    return doubtful + len(inside) - 1


def _classes(match: re.Match[str]) -> str:
    names = " ".join(name for style, name in _CLASSES.items() if style in match[2])
    return f'{match[1]} class="{names}"' if names else match[1]
