"""Numbers as answers write them: in prose, Markdown and LaTeX.

Every pattern here is bounded or cannot match one stretch twice, so time is linear in the text.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_VULGAR = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4"}
_SPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"[\u2212\u2013]", "-"),
    (r"\{,\}", ","),
    (r"\\(?:left|right|displaystyle)\b|\\[!()\[\]]|\\?[$€£¥₹`]", ""),
    (r"\\[,;: ]|\\q?quad\b|[\xa0\u2009\u202f]", " "),
    (r"\\(?:text|math|mbox|operatorname)[a-z]{0,6}\{([^{}]{0,200})\}", r" \1 "),
    (r"[^\S\n]+", " "),
    (r"\\%", "%"),
    (r"\^\{?\\circ\}?", "°"),
    (r"\\approx\b|≈", "="),
    (r"\\(?:times|cdot)\b|[\xd7·]|(?<=\d) ?[x*] ?(?=\d)", " \xd7 "),
    (r"(?<=\d)\\[dt]?frac\{(\d{1,9})\}\{(\d{1,9})\}", r" \1/\2"),
    (r"\\[dt]?frac\{(-?[\d.]{1,30})\}\{([\d.]{1,30})\}", r"\1/\2"),
    (r"\\[dt]?frac(\d)(\d)", r"\1/\2"),
    (r"(?<=\d) {0,2}\xd7 {0,2}10\^([{(])?([-+]?\d{1,3})(?(1)[})])", r"e\2"),
    (r"(?<=[a-zA-Z]{2})\^\{?-?[123]\}?|(?<=\b[ms])\^\{?-?[123]\}?", ""),  # in a unit
    (r"(?<![\d.,/])[1-9]\d{0,2}(?: \d{3}){1,9}(?![\d/])", lambda found: found[0].replace(" ", "")),
    (r"(?i)\bnegative (?=\d)", "-"),
    (r"(?i)\bapprox\.", "about"),
    (r"\b(?:USD|EUR|Rs\.?) ?(?=\d)", ""),
]
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"trillion": 1e12, "dozen": 12}
_NUMBER = re.compile(
    rf"""(?<![a-z\d_.]) (?P<sign>-)? (?:(?P<whole>\d{{1,9}})\ (?=\d{{1,9}}/\d))?
    (?P<top> (?:(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+) (?:\.\d+)? | \.\d+) (?:e[-+]?\d+)? )
    (?:\ ?/\ ?(?P<bottom>\d+(?:\.\d+)?))?
    (?:\ ?(?P<percent>%|per\ ?cent\b) | (?P<scale>\ (?:{"|".join(_SCALES)})|k)\b(?<!\ k))?""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(
    r"""\b(?: zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen
        | (?:twen|thir|for|fif|six|seven|eigh|nine)ty | hundred|thousand|million|billion|dozen|half
        | lakhs?|crores?|bn|halves|quarters|(?:third|(?:four|fif|six|seven|eigh|nin|ten)th)s
        | (?<!the\ )(?<!each\ )(?<!this\ ) one (?!\ of\b) )\b""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    value: float
    others: tuple[float, ...]  # what else the reference may call it: 25% is also 0.25
    start: int
    end: int


def plain(text: str) -> str:
    """The text with each number in the one spelling that `numbers` reads."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS), text)
    text = re.sub(rf"(\d)?([{''.join(_VULGAR)}])", _fraction, text)
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return text


def _fraction(found: re.Match[str]) -> str:
    return f"{found[1]} {_VULGAR[found[2]]}" if found[1] else _VULGAR[found[2]]


def numbers(text: str) -> list[Number]:
    """Those written in digits. A fraction over zero is not-a-number."""
    return [_number(found) for found in _NUMBER.finditer(text)]


def _number(found: re.Match[str]) -> Number:
    bottom = float(found["bottom"] or 1) or float("nan")
    value = float(found["whole"] or 0) + float(found["top"].replace(",", "")) / bottom
    if found["sign"]:
        value = -value
    if found["scale"]:
        return Number(value * _SCALES[found["scale"].strip().lower()], (value,), *found.span())
    return Number(value, (value / 100,) if found["percent"] else (), *found.span())


def has_number_words(text: str) -> bool:
    return bool(_WORDS.search(_NUMBER.sub(" ", text)))
