r"""Keep the backslashes that a lead typed into the texts of study.toml.

Between double quotes TOML reads `\boxed` as a backspace and `oxed`, and refuses `\(`. Such
backslashes are doubled before the file is parsed. Escapes that are meant keep their meaning.
"""

import re

_TEXTS = ("instructions", "rubric", "criteria")

# Comments and single-quoted strings are matched too, so that nothing in them is taken for a key.
_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | ["']?\b(?P<key>\w+)["']?[ \t]*=
    | '{3}.*?'{3,5} | '[^'\n]*'
    | (?P<basic> "{3}(?:\\.|[^\\])*?"{3,5} | "(?:\\.|[^\\"\n])*" )
    """,
    re.VERBOSE | re.DOTALL,
)
_MEANT = r"""
      \\[\\"] | \\r\\n | \\[ \t]*\n
    | \\(?:u|U0000)(?!00(?:[0189]|7[fF]))[0-9a-fA-F]{4}  # any but a control character
    | \\U00(?!00)[0-9a-fA-F]{6}
    | \\[nt](?![a-z])
"""
_BACKSLASH = re.compile(rf"(?P<meant>{_MEANT}) | \\", re.VERBOSE)
# Before a small letter, \n and \t are escapes unless something in the string shows otherwise.
_SIGN = re.compile(
    rf"""{_MEANT}
    | (?P<typed>
          \\(?![nt])
        | \\(?:text|times|theta|tfrac|tilde|triangle|therefore|neq|nabla|notin|newcommand|newline)
        | \\(?:tanh?|tau|top?|tag|tbinom|ne|neg|ni|nu|not|nmid|nleq|ngeq)(?![a-z.)])
        | (?<=\b[C-Z]:)\\ | (?<=\w)\\[\w-]+\.[a-z]{{2,7}}\b  # a Windows path
      )""",
    re.VERBOSE,
)


def as_typed(toml: str) -> str:
    key = None

    def mended(token: re.Match[str]) -> str:
        nonlocal key
        key = token["key"] or key
        if key in _TEXTS and token["basic"] and _has_typed_ones(token[0]):
            return _BACKSLASH.sub(lambda found: found["meant"] or r"\\", token[0])
        return token[0]

    return _TOKEN.sub(mended, toml)


def _has_typed_ones(string: str) -> bool:
    return any(found["typed"] for found in _SIGN.finditer(string))
