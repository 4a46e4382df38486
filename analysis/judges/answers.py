"""What is known of each answer: its length, its correctness, its text and its health."""

import numpy as np
import pandas as pd

from analysis import clusters, estimates, resampling, tables

ANSWER = ["prompt_id", "model", "variant"]
FEWEST_WORDS = 5
_LONGEST_REFUSAL = 40
_UNSPACED = "[\u0e01-\u0e30\u3041-\u30ff\u3400-\u9fff]"
_REFUSAL = (
    r"(?i)^\W*(?:(?:i(?:'m|’m| am) )?sorry|i apologi[sz]e|unfortunately|as an ai[^,.]*)?[,. ]*"  # noqa: RUF001
    r"(?:but )?i(?: can(?:not|.t)| won.t|(?:.m| am) (?:unable|not able) to) "
    r"(?:help|assist|provide|comply|answer|fulfil|do that)"
)


def answers_of(responses: pd.DataFrame | None, *votes: pd.DataFrame) -> pd.DataFrame:
    """A row for each answer in the responses, or whose text is in a checked table of votes."""
    sources = [tables.responses(tables.or_empty(responses))]
    for table in votes:
        for side in "ab":
            names = {f"{stem}_{side}": stem for stem in ("model", "variant", "response")}
            if f"response_{side}" in table:
                texts = table[["prompt_id", *names]].rename(columns=names).dropna()
                sources.append(tables.responses(texts.drop_duplicates(ANSWER)))
    known = pd.concat([source[[*ANSWER, "response", "words", "correct"]] for source in sources])
    if known.duplicated(ANSWER).any():
        known = known.groupby(ANSWER, as_index=False).first()
    known = known.astype({"words": float, "correct": float}).reset_index(drop=True)
    known["words"] += _unspaced_words(known)
    # A bare number is a sound answer to a sum, so one known to be correct is never flagged.
    short = known["response"].where(known["words"] <= _LONGEST_REFUSAL)
    flagged = (known["words"] < FEWEST_WORDS) | short.str.contains(_REFUSAL)
    known["unhealthy"] = (flagged & (known["correct"] != 1)).where(known["words"].notna())
    return known.astype({"unhealthy": float})


def _unspaced_words(answers: pd.DataFrame) -> pd.Series[float]:
    """What a count by spaces misses in Chinese, Japanese and Thai: a word for each character."""
    texts = answers["response"][answers["response"].str.contains(_UNSPACED)]
    # A count that is not the one by spaces was given by the user.
    texts = texts[answers["words"][texts.index] == [len(text.split()) for text in texts]]
    return texts.str.count(_UNSPACED).reindex(answers.index, fill_value=0).astype(float)


def with_answers(pairs: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """The pairs with `words`, `correct` and `unhealthy` for each side."""
    facts = ["words", "correct", "unhealthy"]
    values = looked_up(pairs, answers, facts)
    columns = [f"{name}_{side}" for side in "ab" for name in facts]
    return pd.concat([pairs, pd.DataFrame(np.hstack(values), pairs.index, columns)], axis=1)


def looked_up(
    pairs: pd.DataFrame, answers: pd.DataFrame, columns: list[str], also: tuple[str, ...] = ()
) -> list[resampling.Array]:
    """Numbers about each pair's two answers, as two arrays of the shape (pairs, columns).

    `also` names further columns that the tables must match in.
    """
    if answers.empty:
        return [np.full((len(pairs), len(columns)), np.nan)] * 2
    key = [*ANSWER, *also]
    sides = (pairs[["prompt_id", f"model_{s}", f"variant_{s}", *also]] for s in "ab")
    known = answers[[*key, *columns]]
    return [
        side.set_axis(key, axis=1).merge(known, how="left", on=key)[columns].to_numpy(float)
        for side in sides
    ]


def texts_of(pairs: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """The judged answers that have a text, with their families."""
    sides = (pairs[["prompt_id", f"model_{s}", f"variant_{s}", f"family_{s}"]] for s in "ab")
    judged = pd.concat(side.set_axis([*ANSWER, "family"], axis=1) for side in sides)
    known = answers.dropna(subset="response").merge(judged.drop_duplicates(), on=ANSWER)
    return known.sort_values(ANSWER, ignore_index=True)


def answer_health(answers: pd.DataFrame) -> list[pd.DataFrame]:
    """`unhealthy_answer_rate`: blank, under five words, or a short stock refusal."""
    rows = answers[(answers["variant"] == "") & answers["unhealthy"].notna()]
    if rows.empty:
        return []
    rows = rows.sort_values(ANSWER).rename(columns={"model": "subject"})
    rows["prompt"] = clusters.numbered(rows)
    found = resampling.mean(rows, ["subject"], rows["unhealthy"])
    return [estimates.rates("unhealthy_answer_rate", found)]
