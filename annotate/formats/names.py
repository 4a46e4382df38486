"""What people and other tools call our columns."""

import re
from collections.abc import Iterable

from analysis import tables

TEXTS = ("response", "response_a", "response_b")
MODEL_COLUMNS = ("model", "family", "lineage", "revision", "decoding")
WORKBOOK_ID = "pairjury_id"
# As often a row's number as a prompt's.
ROW_IDS = ("id", "idx", "uid", "item", "item_id", "task_id", "example_id", "sample_id", "pair_id")
ORDER = re.compile(
    r"(?:is_|was_)?(?:swap(?:ped)?|flip(?:ped)?|reversed)"
    r"|(?:(?:display|presentation|shown|answer|response)_)?(?:order|position)"
)

_MODEL = "model generator system llm model_name model_id"
_RESPONSE = "response output answer completion generation reply text"


def _sided(stems: str, *marks: str) -> str:
    return " ".join(f"{s}_{m} {m}_{s}" for s in stems.split() for m in marks)


ANYWHERE = {
    "prompt_id": "question_id qid query_id instruction_id",
    "prompt": "question instruction query prompt_text question_text user_prompt",
    "model_a": _sided(_MODEL, "a", "1", "left", "first") + " model_a_name",
    "model_b": _sided(_MODEL, "b", "2", "right", "second") + " model_b_name",
    "response_a": _sided(_RESPONSE, "a", "1", "left", "first") + " model_a_response",
    "response_b": _sided(_RESPONSE, "b", "2", "right", "second") + " model_b_response",
}
OF_ANSWERS = {
    "model": _MODEL,
    "response": _RESPONSE + " model_output model_response response_text generated_text prediction",
    "words": "word_count",
    "family": "model_family",
}
OF_VOTES = {
    "winner": "preference pref preferred choice label verdict vote better decision winning_model "
    "preferred_model",
    "annotator": "annotator_id annotator_name annotator_index worker worker_id rater rater_id "
    "rater_name labeler labeller labeler_id reviewer evaluator coder participant participant_id "
    "voter user user_id username judge_hash",
    "judge": "judge_model judge_name llm_judge",
    "confidence": "conf certainty",
    "seconds": "duration_seconds duration_s lead_time work_time_in_seconds",
    "time": "timestamp tstamp submitted_at created_at",
}
OF_LABELS = {"note": "notes comment comments"}
OF_JUDGMENTS = {"reason": "reasoning rationale explanation"}


def column_name(header: str) -> str:
    """Our own spelling of one of our columns; any other in lower case, with underscores."""
    plain = re.sub(r"[\s_-]+", "_", header.strip().lower())
    return _OURS.get(squashed(header), plain)


def squashed(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.lower())


def is_export(columns: Iterable[str]) -> bool:
    """Whether these columns are ones that only pairjury writes together."""
    names = set(columns)
    if {"winner_model", "simulated"} <= names:
        return "order_known" in names or "variant_a" in names
    return {"shown", "sha256", "words"} <= names


_SIDES = ("model_a", "model_b", "response_a", "response_b")
OURS = tables.STANDARD | {*MODEL_COLUMNS, WORKBOOK_ID}
_OURS = {squashed(name): name for name in OURS}
SIDED = {squashed(name) for name in " ".join(["winner", *(ANYWHERE[n] for n in _SIDES)]).split()}
KNOWN = {*_OURS, *map(squashed, ROW_IDS), "chosen", "rejected"} | {
    squashed(name)
    for aliases in (ANYWHERE, OF_ANSWERS, OF_VOTES)
    for names in aliases.values()
    for name in names.split()
}
