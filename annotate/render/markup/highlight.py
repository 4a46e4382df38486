"""Colour fenced code with Pygments' short CSS classes."""

import re
import time

import pygments
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

MAX_BLOCK = 8000
_SECONDS = 0.08

# Pygments has some 600 lexers, not all of them safe to run on hostile text.
LANGUAGES = {
    *("python", "py", "python3", "javascript", "js", "jsx", "typescript", "ts", "tsx", "json"),
    *("c", "cpp", "c++", "csharp", "cs", "c#", "java", "kotlin", "scala", "swift", "go", "golang"),
    *("rust", "ruby", "php", "perl", "lua", "r", "julia", "matlab", "haskell", "dart", "sql"),
    *("bash", "sh", "shell", "zsh", "powershell", "html", "xml", "css", "scss", "yaml", "toml"),
    *("ini", "diff", "dockerfile", "makefile", "latex", "tex"),
}
_FORMATTER = HtmlFormatter(nowrap=True)


def colour(fences: list[Token]) -> None:
    """Put each fence's coloured code in its `meta["html"]`, where that is safe and quick."""
    remaining = _SECONDS
    for fence in fences:
        language = "".join(fence.info.lower().split()[:1])
        if language not in LANGUAGES or len(fence.content) > MAX_BLOCK:
            continue
        # The C lexers can spend seconds on one long gap, where the clock below cannot stop them.
        if re.search(r"\s{100}", fence.content):
            continue
        lexer = get_lexer_by_name(language, stripnl=False)
        # Some lexers are quadratic on odd code. The clock starts here as loading one is a one-off.
        deadline = time.thread_time() + remaining
        tokens = []
        for token in lexer.get_tokens(fence.content):
            if time.thread_time() > deadline:
                return
            tokens.append(token)
        remaining = deadline - time.thread_time()
        if "".join(text for _, text in tokens).rstrip("\n") == fence.content.rstrip("\n"):
            fence.meta["html"] = pygments.format(tokens, _FORMATTER)
