import numpy as np
import pandas as pd

from analysis import simulate

MIRROR = {"a": "b", "b": "a"}
TEAM = dict.fromkeys(("ana", "ben", "cy"), simulate.HONEST)
KIN = pd.DataFrame({"model": [*"xyjkl"], "family": [*"fgfhh"], "revision": "1"})
MODELS = simulate.families().assign(revision="1")
# x, the sibling of judge j, is wrong on the first 30 prompts and right on the next 30.
CHECKED = pd.DataFrame({"prompt_id": [*range(60)] * 2, "model": np.repeat(["x", "y"], 60)})
CHECKED["correct"] = np.repeat([False, True, True, False], 30)


def votes(*rows, **columns):
    """Labels on x against y: a string for each prompt, a letter (a, b, t or -) for each person."""
    cast = [
        (prompt, "x", "y", "tie" if letter == "t" else letter, f"p{person}")
        for prompt, row in enumerate(rows)
        for person, letter in enumerate(row)
        if letter != "-"
    ]
    names = ["prompt_id", "model_a", "model_b", "winner", "annotator"]
    return pd.DataFrame(cast, columns=names).assign(**columns)


def verdicts(*rows, judge="j"):
    """Judgments on x against y: per prompt, the slot chosen with x first, then with y first."""
    table = votes(*rows)
    table.loc[table["annotator"] == "p1", ["model_a", "model_b"]] = ["y", "x"]
    return table.drop(columns="annotator").assign(judge=judge)


def swapped(table, which=True):
    """The same votes with the chosen rows shown the other way round."""
    which = np.broadcast_to(which, len(table))
    return table.assign(
        model_a=table["model_a"].mask(which, table["model_b"]),
        model_b=table["model_b"].mask(which, table["model_a"]),
        winner=table["winner"].mask(which, table["winner"].replace(MIRROR)),
    )


def stack(*tables):
    return pd.concat(tables, ignore_index=True)


def row(result, measure, **where):
    """The one row of the estimates that fits."""
    rows = result.estimates
    for column, wanted in {"measure": measure, "slice": "all", **where}.items():
        rows = rows[rows[column] == wanted]
    assert len(rows) == 1, rows
    return rows.iloc[0]


def value(result, measure, **where):
    return row(result, measure, **where)["estimate"]


def finding(audit, judge, question):
    return audit.findings.set_index(["judge", "question"]).loc[judge, question]


def says(result, words):
    return any(words in note for note in result.notes)


def simulated(prompts, judges=simulate.PAPER_LIKE):
    rng = np.random.default_rng(0)
    return simulate.judgments(rng, simulate.pairs(rng, prompts), judges)
