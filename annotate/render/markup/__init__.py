"""Render untrusted Markdown as HTML that runs nothing, fetches nothing and loses no text.

Where Markdown would drop or rewrite what a model wrote, this departs from the standard: a stray
asterisk on screen costs less than a label given to text that the annotator never saw.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from annotate.model.messages import MASK
from annotate.render.markup import highlight, maths

MAX_CHARACTERS = 50_000
MAX_COST = 12_000
_MAX_NESTING = 20

_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li"),
        *("em", "strong", "s", "code", "pre", "span", "div"),
        *("table", "thead", "tbody", "tr", "th", "td", *maths.TAGS),
    },
    attributes={"*": {"class", "dir"}, **dict.fromkeys(maths.TAGS, maths.ATTRIBUTES)},
    link_rel=None,
)
_BRACKETED = re.compile(r"\\.|\[[^\[\]`\\]*\]")
_CELL = re.compile(r"(?:`[^`]*`|\$[^$\s][^$]*(?<!\s)\$(?!\d)|\\.?|[^|])*")


def render(text: str) -> str:
    """Return sanitised HTML for `text`, as plain text where Markdown would be slow or lossy."""
    if not text.strip():
        return ""
    # HTML cannot carry a NUL or half a surrogate pair.
    text = re.sub("[\0\ud800-\udfff]", "\ufffd", text).replace("\r\n", "\n").replace("\r", "\n")
    return _plain(text) if len(text) > MAX_CHARACTERS else _markdown(text)


def _plain(text: str) -> str:
    return f'<div class="plain" dir="auto">{_prose(text)}</div>'


def _prose(text: str) -> str:
    return escape(text, quote=False).replace(MASK, f'<span class="masked">{MASK}</span>')


@lru_cache(maxsize=512)
def _markdown(text: str) -> str:
    if _cost(text) > MAX_COST:
        return _plain(text)
    tokens = _PARSER.parse(text)
    # markdown-it drops what lies past its nesting limit; and a lone "*" or "#" is an answer too.
    if any(token.level >= _MAX_NESTING - 1 for token in tokens) or not any(
        token.content for token in tokens
    ):
        return _plain(text)
    for token in tokens:
        if token.children:
            _restore_operators(token.children)
        # Not on inner blocks: dir="auto" skips children with a dir, so their list would get none.
        if token.level == 0 and token.nesting == 1:
            token.attrSet("dir", "auto")
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).removeprefix("text-align:"))
    highlight.colour([token for token in tokens if token.type == "fence"])
    return _CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _cost(text: str) -> int:
    """Estimate the parser's work from the characters it stops at and the cells it would fill."""
    cost = 5 * text.count("\n")
    for block in text.split("\n\n"):
        marks = len(re.findall(r"[!#$%&*+\-:<=>@\[\\\]^_`{}~|]", block))
        # Each bracket that is not soon closed sends the parser through the rest of the block.
        unclosed = _BRACKETED.sub("", _BRACKETED.sub("", block)).count("[")
        cost += marks + marks * unclosed // 10
        if rulers := re.findall(r"^[-:|> \t]+$", block, re.MULTILINE):
            cost += 3 * max(row.count("|") for row in rulers) * block.count("\n")
    return cost


def _restore_operators(tokens: list[Token]) -> None:
    """Undo emphasis that was really arithmetic (2*3*4), a glob (a/*.c, b/*.h) or __init__."""
    opened = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            opened.append(index)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before = tokens[start - 1].content[-1:] if start else ""
            inside = tokens[start + 1].content
            dunder = token.markup == "__" and index == start + 2 and inside.isidentifier()
            glob = token.markup == "*" and (before == "/" or inside.startswith("."))
            if dunder or glob or re.match(r"[A-Za-z0-9)\]]", before):
                for end in (tokens[start], token):
                    end.type, end.content = "text", end.markup


def _literal(state: StateInline, silent: bool) -> bool:
    """Keep MASK from being read as a link, and a backslash that escapes no Markdown as written."""
    if state.src.startswith(MASK, state.pos):
        found = MASK
    elif match := re.match(r"\\\\|\\(?![*_`#$\[\]|~<>])", state.src[state.pos : state.pos + 2]):
        found = match[0]
    else:
        return False
    if not silent:
        state.append_pending(found)
    state.pos += len(found)
    return True


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table, then split again each row whose extra cells markdown-it has dropped."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    rows: dict[int, list[Token]] = {}
    for token in state.tokens[first:]:
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(token)
    for line, cells in rows.items():
        row = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()
        row = re.sub(r"^\||(?<!\\)\|$", "", row)
        if len(re.findall(r"(?<!\\)\|", row)) < len(cells):
            continue
        # Most often a bar inside code or maths is to blame. The last cell takes what is left.
        for cell in cells:
            match = _CELL.match(row)
            content = match[0] if match and cell is not cells[-1] else row
            cell.content, row = content.strip().replace("\\|", "|"), row[len(content) + 1 :]
    return True


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        # Indentation stays, since code does not always come in a fence.
        return re.sub(
            r"\n([ \t]*)",
            lambda match: "<br>\n" + "\u00a0" * len(match[1].expandtabs(4)),
            _prose(tokens[idx].content),
        )

    def maths(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        return tokens[idx].content

    def paragraph_close(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        if not tokens[idx].hidden:
            return "</p>\n"
        return "<br>\n" if tokens[idx + 1].type == "paragraph_open" else ""

    def list_item_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        # A browser would renumber 1. 5. 9., and turn the plus of a sum into a bullet.
        marker = tokens[idx].info + tokens[idx].markup
        if marker in ("-", "*"):
            return "<li>"
        return f'<li class="marked"><span class="marker">{marker} </span>'

    def link_open(self, tokens: Sequence[Token], idx: int, options: object, env: EnvType) -> str:
        env["link"] = tokens[idx]
        return ""

    def link_close(self, tokens: Sequence[Token], idx: int, options: object, env: EnvType) -> str:
        return _address(env["link"], "href")

    def image(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        token = tokens[idx]
        return f'<span class="image">{_prose(token.content)}</span>{_address(token, "src")}'

    def code_inline(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        return f'<code dir="ltr">{escape(tokens[idx].content)}</code>'

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        info = token.info.strip()
        label = f'<div class="language" dir="ltr">{escape(info)}</div>\n' if info else ""
        code = token.meta.get("html") or escape(token.content)
        return f'{label}<pre dir="ltr"><code>{code}</code></pre>\n'

    code_block = fence

    def table_open(self, *_: object) -> str:
        return '<div class="table" dir="auto"><table>\n'

    def table_close(self, *_: object) -> str:
        return "</table></div>\n"


def _address(token: Token, attribute: str) -> str:
    title = f' "{token.attrs["title"]}"' if "title" in token.attrs else ""
    return f' <span class="address">{_prose(f"{token.attrs[attribute]}{title}")}</span>'


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:  # noqa: N802
        """Leave an address as written, since it is only ever shown."""
        return url

    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Take handlers[0](event) for code, not for a link."""
        return bool(re.match(r"https?://|mailto:|www\.|\.{0,2}/|#|[\w./-]+\.[a-z]{2,4}$", url))


_PARSER = _Parser(
    "commonmark", {"html": False, "maxNesting": _MAX_NESTING}, renderer_cls=_Renderer
).enable(["table", "strikethrough"])
# These rules swallow definitions, "&amp;", angle brackets and indentation, in that order.
_PARSER.disable(["reference", "entity", "autolink", "newline"])
_PARSER.block.ruler.at("table", _table, {"alt": ["paragraph"]})
_PARSER.use(maths.plugin)
_PARSER.inline.ruler.before("escape", "literal", _literal)
