"""The table contracts: one vocabulary for files, the study and the statistics.

Each function checks a table and returns it with every standard column present and typed. The
index and any other columns are kept, and a table may be passed through twice.
"""

import hashlib
import json
from typing import Any

import pandas as pd

from analysis import columns
from analysis.columns import TableError, refuse

PAIR = ["prompt_id", "model_a", "variant_a", "model_b", "variant_b"]
CALL = [*PAIR, "judge", "run", "repeat"]  # what a judge gives one verdict on
PURPOSES = ("sample", "gold", "practice", "repeat", "tiebreak", "picked", "adjudication")
DISCARD = "discard"

_SIDES = {
    **dict.fromkeys(("a", "model_a", "a-is-better", "a-is-slightly-better"), "a"),
    **dict.fromkeys(("b", "model_b", "b-is-better", "b-is-slightly-better"), "b"),
    **dict.fromkeys(("tie", "draw", "tie (bothbad)"), "tie"),
}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

# Columns with a meaning of their own. Any other column may be a tag.
STANDARD = frozenset(
    {*PAIR, "turn", "prompt", "response_a", "response_b", "winner", "winner_model"}
    | {"model", "response", "variant", "correct", "words", "shown", "sha256"}
    | {"annotator", "confidence", "seconds", "note", "time", "purpose", "probability"}
    | {"expected", "explanation", "ruling", "simulated", "order_known"}
    | {"judge", "run", "repeat", "score_a", "score_b", "reason", "failure"}
)


def responses(frame: pd.DataFrame) -> pd.DataFrame:
    """One answer a row. `words` is counted from the text where it is not given."""
    frame = _with_prompts(frame, "responses", "model")
    response = columns.text(frame, "response")
    words = columns.number(frame, "words", 0, whole=True)
    counted = response.where(words.isna()).map(lambda text: len(text.split()), na_action="ignore")
    return frame.assign(
        model=columns.name(frame, "model", required=True),
        variant=columns.name(frame, "variant").fillna(""),
        response=response,
        correct=_truth(frame, "correct"),
        words=words.where(words.notna(), counted.astype(float)),
    )


def models(frame: pd.DataFrame) -> pd.DataFrame:
    """One generator or judge a row."""
    _require(frame, "models", "model", "family")
    details = {n: columns.name(frame, n) for n in ("family", "lineage", "revision", "decoding")}
    frame = frame.assign(model=columns.name(frame, "model", required=True), **details)
    other = frame.duplicated("model") & ~frame.duplicated(["model", *details])
    refuse(frame["model"], other, "this model is listed twice, differently. Keep one row.")
    return frame


def pairs(frame: pd.DataFrame, table: str = "pairs") -> pd.DataFrame:
    """Two answers to a prompt. `expected` is the right verdict on a gold or practice pair."""
    frame = _with_prompts(frame, table, "model_a", "model_b")
    for side in "ab":
        frame[f"model_{side}"] = columns.name(frame, f"model_{side}", required=True)
        frame[f"variant_{side}"] = columns.name(frame, f"variant_{side}").fillna("")
        if f"response_{side}" in frame:
            frame[f"response_{side}"] = columns.text(frame, f"response_{side}")
    refuse(
        frame["model_a"],
        (frame["model_a"] == frame["model_b"]) & (frame["variant_a"] == frame["variant_b"]),
        "model_a and model_b are the same. Tell the two apart with variant_a and variant_b.",
    )
    if "expected" in frame:
        given, frame["expected"] = columns.name(frame, "expected"), _sides(frame, "expected")
        refuse(given, given.notna() & frame["expected"].isna(), "expected must be a, b or tie.")
    return frame


def labels(frame: pd.DataFrame) -> pd.DataFrame:
    """One person's vote a row.

    An adjudication's winner may be `discard`. `ruling` is a lead's word on the annotator, `keep`
    or `exclude`, and stands above the screening rules. `order_known` is false where `a` need not
    be the answer that was shown first, as in judgments.
    """
    _require(frame, "labels", "winner")
    frame = pairs(frame, "labels")
    purpose = columns.choice(frame, "purpose", PURPOSES).fillna("sample")
    given = columns.name(frame, "winner")
    discarded = (purpose == "adjudication") & (given.str.lower() == DISCARD)
    winner = _sides(frame, "winner").mask(discarded, DISCARD)
    refuse(given, winner.isna(), "winner must be a, b, tie or the name of the winning model.")
    probability = columns.number(frame, "probability", 0, 1)
    refuse(probability, probability == 0, "the probability of a labelled pair must be above 0.")
    note = columns.text(frame, "note")
    return frame.assign(
        winner=winner,
        annotator=columns.name(frame, "annotator"),
        confidence=columns.number(frame, "confidence", 1, 5, whole=True),
        seconds=columns.number(frame, "seconds", 0),
        note=note.mask(note == ""),
        time=columns.time(frame, "time"),
        purpose=purpose,
        probability=probability,
        expected=columns.column(frame, "expected"),
        ruling=columns.choice(frame, "ruling", ("keep", "exclude")),
        order_known=_truth(frame, "order_known").fillna(True).astype(bool),
        simulated=_truth(frame, "simulated").fillna(False).astype(bool),
    )


def judgments(frame: pd.DataFrame) -> pd.DataFrame:
    """One judge's verdict a row. What is no verdict has a null winner, and its text in `failure`.

    Without `repeat`, a judge's verdicts on one pair in one order are numbered as they come.
    """
    _require(frame, "judgments", "winner", "judge")
    frame = pairs(frame, "judgments")
    given, winner = columns.name(frame, "winner"), _sides(frame, "winner")
    failure = given.fillna(columns.name(frame, "failure")).fillna("blank").where(winner.isna())
    refuse(
        given,
        winner.isna() & given.str.fullmatch(r"-?[\d.]+"),
        "a number can mean either side. Write the winner as a, b or tie.",
    )
    reason = columns.text(frame, "reason")
    frame = frame.assign(
        winner=winner,
        failure=failure,
        judge=columns.name(frame, "judge", required=True),
        run=columns.name(frame, "run").fillna(""),
        score_a=columns.number(frame, "score_a"),
        score_b=columns.number(frame, "score_b"),
        reason=reason.mask(reason == ""),
        order_known=_truth(frame, "order_known").fillna(True).astype(bool),
        simulated=_truth(frame, "simulated").fillna(False).astype(bool),
    )
    repeat = columns.number(frame, "repeat", 0, 1_000_000, whole=True)
    if repeat.isna().any():
        counted = frame.groupby([*PAIR, "judge", "run"], sort=False).cumcount()
        repeat = repeat.where(repeat.notna(), counted.astype(float))
    return frame.assign(repeat=repeat.astype(int))


def logprobs(frame: pd.DataFrame) -> pd.DataFrame:
    """How likely a judge finds an answer: the mean log-probability of its tokens."""
    _require(frame, "logprobs", "judge", "logprob")
    frame = _with_prompts(frame, "logprobs", "model")
    return frame.assign(
        judge=columns.name(frame, "judge", required=True),
        model=columns.name(frame, "model", required=True),
        variant=columns.name(frame, "variant").fillna(""),
        logprob=columns.number(frame, "logprob"),
    )


def rubrics(frame: pd.DataFrame) -> pd.DataFrame:
    """What each judge was told to look for. Without `run`, a rubric holds for all its runs."""
    _require(frame, "rubrics", "judge", "rubric")
    return frame.assign(
        judge=columns.name(frame, "judge", required=True),
        run=columns.name(frame, "run").fillna(""),
        rubric=columns.text(frame, "rubric"),
    )


def tags(frame: pd.DataFrame) -> pd.DataFrame:
    """The other columns that are constant within every prompt, as text, indexed by prompt_id."""
    other = {c: columns.name(frame, c) for c in frame.columns if c not in STANDARD}
    by_prompt = pd.DataFrame(other, index=frame.index).groupby(frame["prompt_id"].to_numpy())
    constant = [c for c in other if by_prompt[c].nunique().max() == 1]
    return by_prompt.first()[constant].rename_axis("prompt_id")


def or_empty(frame: pd.DataFrame | None) -> pd.DataFrame:
    """The table, or in place of a missing or rowless one, one that meets every contract."""
    if not isinstance(frame, pd.DataFrame | None):
        raise TableError(f"A table must be a pandas DataFrame, not {type(frame).__name__}.")
    if frame is not None and len(frame):
        return frame
    needed = ["prompt_id", "model", "family", "model_a", "model_b", "winner", "judge"]
    needed += ["logprob", "rubric"]
    return pd.DataFrame(columns=needed, dtype="str")


def prompt_id_of(prompt: str) -> str:
    """The id of a prompt that came without one."""
    return "p-" + hashlib.sha256(prompt.encode()).hexdigest()[:12]


def _require(frame: pd.DataFrame, table: str, *names: str) -> None:
    if missing := [name for name in names if name not in frame]:
        found = ", ".join(map(str, frame.columns)) or "none"
        raise TableError(f"The {table} table lacks {', '.join(missing)}. Its columns: {found}.")


def _with_prompts(frame: pd.DataFrame, table: str, *needed: str) -> pd.DataFrame:
    """Settle `prompt_id`, and write a conversation in `prompt` as JSON."""
    _require(frame, table, "prompt" if "prompt" in frame else "prompt_id", *needed)
    frame = frame.copy(deep=False)
    ids = columns.name(frame, "prompt_id")
    if "prompt" in frame:
        if frame["prompt"].dtype == object:
            frame["prompt"] = frame["prompt"].map(_conversation)
        prompt = columns.text(frame, "prompt")
        frame["prompt"] = prompt = prompt.mask(prompt.str.strip() == "")
        if ids.isna().any():
            ids = ids.where(ids.notna(), prompt.map(prompt_id_of, na_action="ignore").astype("str"))
    refuse(ids, ids.isna(), "there is neither a prompt_id nor a prompt. Fill one in.")
    if "turn" in frame:
        ids = ids + ("#" + columns.name(frame, "turn")).fillna("")
    return frame.assign(prompt_id=ids).drop(columns="turn", errors="ignore")


def _conversation(prompt: object) -> object:
    return json.dumps(prompt, ensure_ascii=False) if isinstance(prompt, list | dict) else prompt


def _sides(frame: pd.DataFrame, name: str) -> pd.Series[Any]:
    """A verdict as a, b or tie; null where it is none. A side's word beats a model's name."""
    given = columns.name(frame, name)
    sides = given.str.lower().map(_SIDES).astype("str")
    for side, other in ("ab", "ba"):
        named = (given == frame[f"model_{side}"]) & (given != frame[f"model_{other}"])
        sides = sides.mask(sides.isna() & named, side)
    return sides


def _truth(frame: pd.DataFrame, name: str) -> pd.Series[bool]:
    if name in frame and frame[name].dtype.kind == "b":
        return frame[name].astype("boolean")
    return columns.choice(frame, name, tuple(_TRUTH)).map(_TRUTH).astype("boolean")
