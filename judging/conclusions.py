"""The number that an answer ends up giving, or none where that is unclear.

A verifier's verdict outranks people's, so every doubt is settled by giving no number.
"""

import re
from dataclasses import replace
from math import isclose

from judging import numerals
from judging.numerals import Number

LONGEST_SENTENCE = 1000  # which also bounds the work that a pattern can do on one


def _pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(alternatives, re.VERBOSE | re.IGNORECASE)


_NUMBERING = _pattern(r"(?m)^\ ?(?:\#+\ )?\**(?:\d\d?[.)]\**\ (?=\S)|step\ \d+\b[.:]?|[-*•]\ )")
_BREAK = _pattern(r"(?<=[.!?])\ |(?<=[.!?]\*\*)\ |\n|(?<=。)")
# The value may stand on the line after its mark.
_OPEN_MARK = _pattern(r"(\banswer(?:\ is)?[*:]{0,4}|\bis:|=)\ ?\n\s{0,9}")
_BOX = _pattern(r"\\(?:boxed|fbox)\ ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_MARK = _pattern(
    r"""(?: \banswer\**(?:\ is\b|\ (?:would|should|must)\ be\b|\ ?[:=]|(?=\ \**-?\d)) | <answer>
          | ^\#{4}(?=\ ?-?[\d.,/]+%?(?:\ [a-z]+)?$) )"""
)
_LEAD_IN = _pattern(
    r"""^(?:[\s*_:~"]|\b(?:about|approximately|roughly|exactly|therefore|thus|indeed|still|actually
                          |simply|just)\b,?|\b[a-z]\ ?=)*"""
)
_CHECK = _pattern(
    r"""^\W*(?:(?:to|let\ me|let's|we\ can|as\ a|quick|sanity|double)[\ -]){0,3}
    (?:check|verif|confirm|proof|plugging|substituting\ (?:\w+\ )?back)
    | \b(?:indeed|match(?:es|ing)\ the|as\ (?:required|expected|stated|the\ problem))\b"""
)
_RETRACTION = _pattern(
    r"""\b(?:wait|oops|hmm|actually|mistake|wrong|incorrect|correction|error|sorry|but|however
            |instead|forgot|should\ be|reconsider|alternatively|not\ right)\b | ^\W*(?:no|or)\b"""
)
_CONCLUDES = _pattern(
    r"""^\W*(?:so|therefore|thus|hence|finally|overall|altogether|in\ total|in\ all|that\ leaves)\b
    | \b(?:answer|total|result|altogether)\b"""
)
_ASIDE = _pattern(r"^\W*(?:note|because|if|for\ example|that|this|each|by\ the\ way|for\ compar)")
_REASON = _pattern(
    r"\b(?:because|since|which|given|assuming|as|when|where)\b|,\ not\b|—|\ --?\ [a-z]"
)
_DETAIL = _pattern(r"(?<=[a-z]{2})\**,?\ (?:in|for|per|after|with|over|at|on|from|during)\ ")
_REMARK = _pattern(r"(?<=[\w%*°])\ \([^()]*\)(?!\ ?[-+\xd7/=])")
_DOUBT = _pattern(
    r"""\b(?:not|never|cannot|no|or|either|between|maybe|perhaps|possibly|might|could|if|unless
            |than|at\ least|at\ most|up\ to|out\ of|respectively|wrong|incorrect)\b
    | n['\u2019]t\b | [?<>≤≥≠±] | \\(?:pm|[lgn]eq?)\b"""
)
_FORMULA = _pattern(
    r"""[\\^√π∞+\xd7÷/] (?<![a-z]/) | \d(?:!\S|[:(]\d|\ ?-\ ?\w(?![a-z])|\.\.\.|…|(?-i:M)\b) | -\ \d
    | \b(?:pi|sqrt|root|squared|cubed|log|ln|sin|cos|tan|factorial|minus|plus|power)\b
    | \d(?!(?:[kcm]?[mglsh]|mph|lbs?|oz|ft|min|hrs?|st|nd|rd|th|k)\b|e[-+]?\d)[a-z]"""
)
_VERB = _pattern(
    r"""\b(?:is|are|was|were|be|ha[sd]|have|gets?|gives?|equals?|makes?|leaves?|needs?|costs?
            |takes?|pays?|earns?|spends?|total\ of)\ (?:about\ |approximately\ )?$"""
)
_SOLUTIONS = _pattern(
    r"(?<![\w/])[a-z](?:_\w{1,9})?\ ?=\ ?-?[\d./]+(?:,|,?\ and)\ [a-z]\w{0,9}\ ?="
)
_CUT_SHORT = _pattern(r"(?:\b(?:and|the|a|of|to|is|so|we|by|with)|[,:=+])$")
_FALL = _pattern(r"\b(?:loss|los[et]|decreas|drop|f[ae]ll|below|declin|deficit|owe)")


def final_number(answer: str) -> Number | None:
    text = numerals.plain(answer.rpartition("</think>")[2]).replace("</answer>", "")
    text = _OPEN_MARK.sub(r"\1 ", _NUMBERING.sub("", text))
    sentences = [part.strip() for part in _BREAK.split(text) if part.strip()]
    if any(len(sentence) > LONGEST_SENTENCE for sentence in sentences[-1:]):
        return None
    sentences = [sentence[-LONGEST_SENTENCE:] for sentence in sentences]
    for place in reversed(range(len(sentences))):
        if (marked := _marked(sentences[place])) is not None:
            if _rival_boxes(sentences[: place + 1]):
                return None
            return _upheld(_stated(marked, marked=True), sentences[place + 1 :])
    return _unmarked(sentences)


def _marked(sentence: str) -> str | None:
    """What a box holds, or what follows a mark such as "the answer is" if it starts as a value."""
    if boxes := _BOX.findall(sentence):
        # Further off, words such as "not" and "less than" only repeat the question.
        before, *_, after = _BOX.split(sentence)
        near = " ".join([*before.split()[-2:], *after.split()[:1]])
        return "" if len(set(boxes)) > 1 or _DOUBT.search(near) else boxes[0]
    *before, after = _MARK.split(sentence)
    if not before:
        return None
    after = _LEAD_IN.sub("", after)
    if _DOUBT.search(before[-1].rpartition(", so ")[2]):
        return ""
    return after if re.match(r"-?\.?\d", after) else None


def _rival_boxes(sentences: list[str]) -> bool:
    """Different boxes may be several solutions, unless the last is said to be the answer."""
    boxes = {box.strip() for sentence in sentences for box in _BOX.findall(sentence)}
    return len(boxes) > 1 and "answer" not in sentences[-1].lower()


def _unmarked(sentences: list[str]) -> Number | None:
    """The number of the last sentence that has any, if it reads as a conclusion."""
    checks = (place for place, sentence in enumerate(sentences) if _CHECK.search(sentence))
    end = next(checks, len(sentences))
    numbered = [place for place in range(end) if _has_numbers(sentences[place])]
    if not numbered or _CUT_SHORT.search(sentences[-1]):
        return None
    *earlier, last = (sentences[place] for place in numbered)
    if earlier and _is_bare(earlier[0]):  # the answer first, and then its reasons
        found = _stated(earlier[0])
        others = [_stated(sentence) for sentence in [*earlier[1:], last] if _is_result(sentence)]
        if others and not _same(others[-1], found):
            return None
        return _upheld(found, sentences[numbered[0] + 1 :])
    found = _stated(last)
    if earlier and not _concludes(last, found, earlier):
        return None
    return _upheld(found, sentences[numbered[-1] + 1 :])


def _concludes(last: str, found: Number | None, earlier: list[str]) -> bool:
    before = _stated(earlier[-1])
    if _same(found, before):
        return True
    if _ASIDE.match(last) and ", so " not in last:
        return False
    if _is_bare(last):
        return not _is_bare(earlier[-1])
    if _CONCLUDES.search(last):
        return not any(map(_is_emphatic, earlier)) or _is_emphatic(last)
    # A last sum is the result, unless something before it was already given as that.
    return _is_result(last) and not any(_is_emphatic(s) or "=" not in s for s in earlier[-1:])


def _upheld(found: Number | None, later: list[str]) -> Number | None:
    """The number, unless a later sentence takes it back or ends on another."""
    if any(map(_RETRACTION.search, later)):
        return None
    for sentence in filter(_has_numbers, reversed(later)):
        stated = _stated(sentence)
        if _same(stated, found):
            break
        # A sum after the answer checks or explains it. Any other number may be a new answer.
        if _CONCLUDES.search(sentence) or (stated and not _is_result(sentence)):
            return None
    return found


def _stated(sentence: str, *, marked: bool = False) -> Number | None:
    """The one number that a sentence gives as its result."""
    clause = _before(_REASON, _REMARK.sub("", sentence))
    if marked and "=" not in clause:
        clause = _before(_DETAIL, clause)
    *worked, result = clause.split("=")
    if _DOUBT.search(clause) or _RETRACTION.search(sentence[len(clause) :]):
        return None
    if _SOLUTIONS.search(clause):
        return None
    if marked and re.search(r", |;|:| and ", "=".join(worked)):
        return None
    if (found := _chosen(result, alone=marked or bool(worked))) is None:
        return None
    # The same quantity may be given twice: in another unit, rounded, or without its sign.
    again = [*_REMARK.findall(sentence), *(part for part in worked[1:] + worked[:1] if part)]
    others = [n[0].value for text in again if len(n := numerals.numbers(text)) == 1]
    others += [n.value for n in numerals.numbers(sentence[len(clause) :])[:1] if not marked]
    if _FALL.search(clause):
        others.append(-found.value)
    return replace(found, others=(*found.others, *others))


def _chosen(text: str, *, alone: bool) -> Number | None:
    """Its only number. Among several, the only one in bold or after a verb such as "is"."""
    bold = [part for part in text.split("**")[1::2] if _has_numbers(part)]
    if len(bold) == 1 and not alone:
        text = bold[0]
    text = text.replace("*", "")
    found = numerals.numbers(text)
    rest = re.sub(r"(?<=\d) ?/ ?(?=\d)", "", text)
    if not found or _FORMULA.search(rest):
        return None
    if len({number.value for number in found}) == 1 and not numerals.has_number_words(text):
        return found[0]
    led = [number for number in found if _VERB.search(text[: number.start][-30:])]
    if alone or led != found[-1:] or _has_numbers(text[led[0].end :]):
        return None
    return led[0]


def _before(end: re.Pattern[str], text: str) -> str:
    """The text up to the first such mark that comes after a number."""
    first = re.search(r"\d", text)
    found = first and end.search(text, first.end())
    return text[: found.start()] if found else text


def _has_numbers(text: str) -> bool:
    return bool(numerals.numbers(text)) or numerals.has_number_words(text)


def _is_bare(sentence: str) -> bool:
    """A number with at most a unit, or given to one letter."""
    return bool(re.fullmatch(r"-?[\d.,/e]+ ?\S*(?: [a-z]+)?\W*", _LEAD_IN.sub("", sentence)))


def _is_result(sentence: str) -> bool:
    return bool(re.search(r"\d[^=]*[-+\xd7÷/][^=]*=", sentence[-200:]))


def _is_emphatic(sentence: str) -> bool:
    return any(re.search(r"\d", part) for part in sentence.split("**")[1::2])


def _same(one: Number | None, other: Number | None) -> bool:
    return one is not None and other is not None and isclose(one.value, other.value)
