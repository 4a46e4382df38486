"""Hide the names by which a response gives away its own model or maker.

A self-description starts at an opener ("I am", "my creators", "Ich bin") and runs for as long as
its words come from the small vocabulary below. Its names are hidden if it shows an AI speaking.
The first word from outside the vocabulary ends it, which is why a mere mention stays.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from annotate.model.messages import MASK

# Names that are as often a person's or a hero's (Nova, Falcon) are left to `own_names`.
_ASSISTANTS = (
    r"(?:Chat|Instruct)?GPT|Claude|Gemini|Gemma|Bard|PaLM|LaMDA|(?:Code ?)?Llama|Vicu[nñ]a|Alpaca"
    r"|Mi[sx]tral|Le Chat|Qwen|Tongyi(?: Qianwen)?|DeepSeek|Grok|Copilot|Bing|Phi|Kimi|Ernie Bot"
    r"|(?:Chat)?GLM|T[uü]lu|OLMo|Zephyr|WizardLM|Open ?Assistant|Command[ -]R\+?|Nemotron|DBRX"
    r"|Meta AI|Baichuan|InternLM|Doubao|Hunyuan|o[134](?!\d)"
    r"|通义千问|通义|千问|文心一言|智谱清言|豆包|混元|讯飞星火|クロード|ジェミニ|チャットGPT"
)
_MAKERS = (
    r"Open ?AI|Anthropic|Google(?: DeepMind| Brain)?|DeepMind|Meta|Facebook|Microsoft|xAI|Cohere"
    r"|Alibaba|Baidu|Tencent|ByteDance|Moonshot|Zhipu|01\.AI|NVIDIA|IBM|Amazon|Databricks|LAION"
    r"|Large Model Systems Organi[sz]ation|LMSYS|Allen Institute for (?:AI|Artificial Intelligence)"
    r"|AI2|AllenAI|Hugging ?Face|EleutherAI|Technology Innovation Institute"
    r"|阿里巴巴(?:集团)?|阿里云|通义实验室|百度|腾讯|字节跳动|深度求索|月之暗面|智谱|科大讯飞"
    r"|谷歌|微软|グーグル|アンソロピック|オープンAI"
)
_VERSION = (
    r"(?:[-_ ]?v?\d++(?:[.x]\d++)*+[a-z]?|[-_ ](?:[rvk]\d|Sonnet|Opus|Haiku|Instant|Turbo|Mini"
    r"|Instruct|Flash|(?-i:Pro|Ultra|Max|Plus|Large|Medium|Small|Chat|Cloud|Research|Labs?))"
    r"|-(?:pro|max|plus|large|medium|small|chat|preview)|[ .]?AI(?! (?:assistant|model|language)))"
)
_ORDINARY = re.compile(
    r"model|base(?:line)?|chat|instruct|assistant|human|bot|system|test|control|candidate|default"
    r"|reference|new|old|text|large|small|best|good|final|other|unknown|response|answer|the|open"
    r"|helpful|harmless|honest|safe|smart|fast"
)

# Not \b, since Chinese and Japanese put no space beside a Latin word.
_LETTER = "A-Za-zÀ-ÖØ-öø-ÿ0-9"
_END = rf"(?:(?<![{_LETTER}])|(?![{_LETTER}]))"
_IS = "['\u2019]"
_WORD = (
    rf"(?!(?:I|Transformer){_END})(?:[A-ZÀ-Þ]|[a-z](?=[A-Z]))"
    rf"[{_LETTER}]*+(?:[-.][{_LETTER}]++){{0,6}}+"
)
_PROPER = re.compile(
    rf"{_WORD}(?: (?:(?:of|for) )?(?!AI (?:assistant|model|lang)){_WORD}| \d[\d.]*[Bb]?\b){{0,5}}"
    r"|(?<=[叫由是])(?!人类|一)[一-鿿]{2,8}?(?=[开研]发|训练|\uff0c是?(?:一[个款]|由))"
)
_MADE = (
    r"(?:creat|develop|(?:pre-?)?train|design|programm|fine-?tun|releas|power|provid)ed|made|built"
)
_I_AM = (
    *(f"I{_IS}m", "I am", "I was", "I have been", f"I{_IS}ve been", "my name is"),
    *(f"my name{_IS}s", "call me", "I go by", "soy", "me llamo", "mi nombre es", "fui"),
    *("he sido", "je suis", f"je m{_IS}appelle", "mon nom est", f"j{_IS}ai été", "ich bin"),
    *("ich hei(?:ß|ss)e", "ich wurde", "mein Name ist", "我是", "我叫", "我的名字[是叫]"),
    *("我(?=由)", "私は", "私の名前は", "僕は", "わたしは"),
)
_NAMED = "called|named|known as|llamad[oa]|appelée?|namens|名叫|名为"
_AS = ("as", "como", f"en tant qu(?:e|{_IS})", "als", "作为")
_MY = "my (?:creator|developer|maker|training|(?:underlying|base) model)s?"
_GREETINGS = ("hello[,!] [Tt]his is", "hi[,!] [Tt]his is")
_BREAK = r"(?: *(?:\r\n?|\n)){1,2}"
_FAREWELLS = ("regards,", "sincerely,")
_SIGN_OFFS = tuple(word + _BREAK for word in _FAREWELLS)
SIGN_OFF = f"(?i)({'|'.join(_FAREWELLS)}){_BREAK}"  # the one opener that runs over a line's end
# Branches that start with a plain letter let `re` pass over ordinary text several times faster.
_OPENER = re.compile(
    f"(?<![{_LETTER}])(?:"
    + "|".join(
        first + phrase[1:]
        for phrase in (*_I_AM, *_GREETINGS, *_SIGN_OFFS, *_AS, _MY)
        for first in {phrase[0].lower(), phrase[0].upper()}
    )
    + f"){_END}(?! (?:as|to|of|if|it|well) )"
)
_OPENER_KIND = re.compile(f"(?P<as>{'|'.join(_AS)})|(?P<my>{_MY})|(?P<am>.+)", re.I | re.S)
_AI = (
    r"(?:(?:AI|artificial intelligence)[- ](?:powered |based )?|virtual |digital |conversational )"
    r"(?:language model|(?:\w{3,20}ing )?assistant|model|chatbot|system|agent|companion)"
    r"|(?:large )?language model|chat ?bot|LLM(?! \w+(?:er|ist))"
    rf"|(?:A\.?I|IA|KI|artificial intelligence)(?:(?![- ]?[{_LETTER}])"
    rf"|(?= (?:that|which|here|from|by|with|and|de|von|named|called|based|{_MADE}|\w+(?:ada|ée)) ))"
    r"|modelo de (?:lenguaje|IA)|asistente (?:virtual|de IA)|inteligencia artificial"
    rf"|modèle (?:de langage|linguistique)|assistant (?:virtuel|(?:d{_IS})?IA)"
    r"|intelligence artificielle|(?:KI-)?Sprachmodell|KI-(?:Assistent|Modell)"
    r"|künstliche Intelligenz|语言模型|大模型|人工智能|智能助手|言語モデル|人工知能"
)
_VOCABULARY = {
    "am": rf"[.!]? ?(?:{'|'.join(_I_AM)})|{_NAMED}",
    "ai": _AI,
    "thing": r"model|assistant|architecture|modelo|asistente|modèle|Assistent|助手|アシスタント",
    "made": rf"{_MADE}|based|(?:cre|desarroll|entren|diseñ|bas)ad[oa]|(?:créé|développé|conçu)e?"
    r"|entra[iî]née?|basée?|entwickelt|trainiert|erstellt|[开研]发|训练|创[建造]|推出|打造|基于"
    r"|開発|作成|訓練|トレーニング|作られた",
    "by": r"(?:by|from|at|por|par|von|de)(?: (?:an? |the )?(?:team of |group of )?(?:researchers"
    r"|engineers|team|people|folks|(?:(?:AI|research|safety|Chinese|French) ){0,3}(?:company|lab))"
    rf"(?: at| from| of| called)?)?|(?<=based |built )on|(?<=basado )en|sur|d{_IS}|由|来自",
    "a": r"(?:an?|your)(?: (?!(?:of|for|in|on|to|with|at|an?|the|\w+ing) )(?-i:[a-z-]{2,20}),?)"
    rf"{{1,5}}?(?= (?:{_AI}|model|assistant){_END})|an?|your|une?|una|eine?|一[个款名位]",
    "and": r"and|y|et|und|[&(](?= ?[\w*[])|和|与",
    "s": rf"{_IS}s",
    "glue": r"the|Sir|Lady|Dr\.|Mr\.|just|only|actually|originally|also|indeed|still|simply|now"
    r"|which|that|is|are|was|were|has been|version of|family of models|large|jointly"
    r"|exclusively|independently|who|here|coding|part of|in the"
    r"|grande?|que|fue|qui|a été|das|der|die|wurde|gro(?:ß|ss)e[sr]"
    r"|[,)\u2013\u2014\uff0c、][,) ]*|- "
    r"|的|是|公司|团队|旗下|自主|超?大[型规]模?|大|によって|により|された|した|大規模|という|[がのは]",
}
_TERM = re.compile("|".join(f"(?P<{k}>(?:{v}){_END})" for k, v in _VOCABULARY.items()), re.I)
_GAP = re.compile(r'[ \u00a0*_`"“”«»「」]{0,8}')
_ME = r"\b(?:I|[Mm][ye]|yo|no|puedo|je|j|ich)\b|我"
_FIRST_PERSON = re.compile(rf"[^.!?\n。]*?(?:{_ME})|(?<=我)|(?<=I am)|(?<=I.m)")
_MADE_ME = re.compile(r" (?:has |who )?(?:(?:creat|develop|train|design|programm)ed|built) me\b")
_OWNS = re.compile(rf"{_IS}s|-[a-z]|[的のがをに]|で(?!す)|と(?![申言い])")
_CJK = "[\u3000-\u9fff]"
# RE2 has none, and a pattern without them only matches more.
_LOOK_AHEAD = regex.compile(r"\(\?[=!]((?:[^()]|\((?1)\))*)\)")
_CAPITAL = re.compile(r"\b(?:[A-Z]|xAI)")


class _Term(NamedTuple):
    kind: str
    start: int
    end: int


_KNOWN = ("known", "maker")
_NAMES = (*_KNOWN, "unknown")


def mask(text: str, own_names: Iterable[str] = ()) -> str:
    """Replace with MASK each name by which `text` identifies its author, and nothing else.

    `own_names` are the author's model id and family; well-known names are hidden regardless.
    """
    names = _names(tuple(own_names))
    while True:
        pieces, done = [], 0
        for start, end in sorted({*_described(text, names), *_credited(text, names)}):
            if start >= done:
                pieces += [text[done:start], MASK]
                done = end
        masked = "".join(pieces) + text[done:]
        if masked == text:
            return text
        # A hidden name counts as a known one, and so can give away its neighbour.
        text = masked


def signs(own_names: Iterable[str]) -> tuple[str, str]:
    """Two patterns that a line matches if `mask` changes it: an opener, and a name or an AI.

    They are in RE2's syntax, which Arrow searches thirty times faster than `mask` runs. An import
    masks only the lines that match both, so a new kind of opener or of evidence belongs here too.
    """
    opener = (
        f"(?i:{'|'.join((*_I_AM, _MY, *_GREETINGS, *_SIGN_OFFS))})"
        "|ed me|built me|(?i:(?:^|[^a-z])(?:as|como|als)[^a-z]|en tant qu|作为)"
        f".*(?:{_ME}|(?i:{_NAMED}))"
    )
    own = {words[0] for words in _words_of(own_names)}
    evidence = "|".join([*own, _ASSISTANTS, _MAKERS, re.escape(MASK), _CJK])
    evidence += f"|(?:^|[^a-z])(?:{_AI}|{_VOCABULARY['thing']}|developed|fine.*)(?:[^a-z]|$)"
    return _LOOK_AHEAD.sub("", opener), _LOOK_AHEAD.sub("", f"(?i){evidence}")


def _words_of(own_names: Iterable[str]) -> Iterator[list[str]]:
    for part in (part for name in own_names for part in name.lower().split("/")):
        words = re.findall(r"[^\W\d_]+|\d+", part)
        if words and len(words[0]) > 1 and not _ORDINARY.fullmatch(words[0]):
            yield words


@lru_cache(maxsize=1024)
def _names(own_names: tuple[str, ...]) -> re.Pattern[str]:
    """Match a known name as spoken: "tulu_65B" also answers to "Tulu" and "Tulu 65B"."""
    spoken = {
        "[-_ .:]?".join(words[:count])
        for words in _words_of(own_names)
        for count in range(1, len(words) + 1)
    }
    # A family that is a well-known maker stays a maker: "I'm Google" is not a self-description.
    own = [name for name in spoken if not re.fullmatch(rf"{_MAKERS}|\d+", name, re.I)]
    known = "|".join([*sorted(own, key=len, reverse=True), _ASSISTANTS])
    rest = f"{_VERSION}{{0,6}}{_END}"
    pattern = f"(?P<known>{re.escape(MASK)}|(?:{known}){rest})|(?P<maker>(?:{_MAKERS}){rest})"
    return re.compile(pattern, re.I)


def _described(text: str, names: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Find the names in each self-description."""
    position = 0
    while opener := _OPENER.search(text, position):
        kind = _OPENER_KIND.fullmatch(opener[0])
        terms = [_Term(str(kind and kind.lastgroup), *opener.span())]
        while term := _next_term(text, terms, names):
            terms.append(term)
        position = terms[-1].end
        found = [(term.start, term.end) for term in terms if term.kind in _NAMES]
        if found and _is_an_ai(text, terms):
            yield from found


def _next_term(text: str, terms: list[_Term], names: re.Pattern[str]) -> _Term | None:
    gap = _GAP.match(text, terms[-1].end)
    start = gap.end() if gap else terms[-1].end
    term, known = _TERM.match(text, start), names.match(text, start)
    if term and not (known and known.end() > term.end()):
        return _Term(str(term.lastgroup), start, term.end())
    proper = _PROPER.match(text, start)
    *earlier, before = ["", *(t.kind for t in terms[-3:] if text[t.start : t.end] != "the")]
    introduced = before in ("am", "as", "by") or text.endswith("Sir ", 0, start)
    # Claude Monet and Google Maps only begin like a known name; Microsoft Copilot is two.
    if known and (
        not proper
        or proper.end() <= known.end()
        or names.match(text, known.end() + 1)
        or _TERM.match(text, known.end() + 1)
    ):
        # "I am an AI, and Google is a company" has gone on to another subject.
        if not introduced and text.startswith((" is ", " has ", " can "), known.end()):
            return None
        return _Term(str(known.lastgroup), start, known.end())
    # An unknown name needs a word that introduces it, or any capital letter would do.
    if not proper or not (introduced or (before == "and" and earlier[-1] in _NAMES)):
        return None
    after = proper.end()
    if before == "am" and re.match(" [a-z]", text[after : after + 2]):
        # "I am NOT able to" names no one.
        return _Term("unknown", start, after) if _TERM.match(text, after + 1) else None
    return _Term("unknown", start, after)


def _is_an_ai(text: str, terms: list[_Term]) -> bool:
    kinds = [term.kind for term in terms if term.kind != "glue"]
    end = terms[-1].end
    if kinds[0] == "as":
        # "As a model made by OpenAI, ChatGPT can" and "such as Claude, I" are about someone else.
        if "am" not in kinds and not _FIRST_PERSON.match(text[end : end + 120]):
            return False
        if len(terms) == 2 or text.endswith(("such ", "well ", "known "), 0, terms[0].start):
            return False
    if "ai" in kinds:
        return True
    if any(kind in _KNOWN for kind in kinds) and ("made" in kinds or kinds[0] == "my"):
        return True
    if {("thing", "made"), ("known", "thing"), ("maker", "thing")} & set(pairwise(kinds)):
        return True
    if kinds[1] == "made" and text.startswith(("developed", "fine"), terms[1].start):
        return True
    # A name alone suffices, but not "a Gemini", "Claude's friend", or "basalt" in lower case.
    return any(
        term.kind == "known"
        and before.kind in ("am", "as", "s", "maker")
        and not _OWNS.match(text, term.end)
        and not re.fullmatch("(?!.*gpt)[a-z]+", text[term.start : term.end])
        for before, term in pairwise(term for term in terms if term.kind != "glue")
    )


def _credited(text: str, names: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Find the maker in "Anthropic trained me", which comes before the words that give it away."""
    for verb in _MADE_ME.finditer(text) if "ed me" in text or "built me" in text else ():
        for word in _CAPITAL.finditer(text, max(0, verb.start() - 40), verb.start()):
            name = names.match(text, word.start(), verb.start())
            if name and not text[name.end() : verb.start()].strip("*_,"):
                yield name.span()
