"""The estimates as small tables of words, for the terminal and the pages."""

from collections.abc import Callable, Sequence

import pandas as pd

from annotate.render.wording import COEFFICIENTS, MEASURES, Row, figure, in_rank_order, pick


def coefficients(estimates: pd.DataFrame) -> pd.DataFrame:
    rows = [row for name in COEFFICIENTS for row in pick(estimates, name).to_dict("records")]
    return pd.DataFrame(
        [(MEASURES[row["measure"]].title, figure(row), f"{row['n']:,}") for row in rows],
        columns=["Measure", "Estimate (95% interval)", "Pairs"],
    )


def across(
    rows: pd.DataFrame, down: str, over: str, heading: str, write: Callable[[Row], str] = figure
) -> pd.DataFrame:
    """Figures with a row for each value of `down` and a column for each value of `over`."""
    cells: dict[str, dict[str, str]] = {}
    for row in rows.to_dict("records"):
        column = MEASURES[row[over]].title if over == "measure" else row[over]
        cells.setdefault(row[down], {})[column] = write(row)
    table = pd.DataFrame.from_dict(cells, orient="index").fillna("-")
    return table.rename_axis(heading).reset_index(allow_duplicates=True)


def win_rates(estimates: pd.DataFrame, slice: str = "all") -> pd.DataFrame:
    """Strongest first. With more than two models a win rate depends on whom a model met."""
    rows = in_rank_order(pick(estimates, "win_rate", slice=slice), estimates, slice=slice)
    names = {"humans": "Win rate", "consensus": "By the consensus"}
    table = across(rows.assign(rater=rows["rater"].map(names)), "subject", "rater", "Model")
    table = table.reindex(columns=["Model", *names.values()])
    if len(table) > 2:
        strengths = pick(estimates, "bt_strength", rater="humans", slice=slice).to_dict("records")
        written = {row["subject"]: figure(row) for row in strengths}
        table.insert(1, "Bradley-Terry strength", table["Model"].map(written).fillna("-"))
    return table


def head_to_head(estimates: pd.DataFrame) -> pd.DataFrame:
    rows = pick(estimates, "head_to_head", rater="humans").to_dict("records")
    return pd.DataFrame(
        [(row["subject"], figure(row), row["note"].split(".")[0]) for row in rows],
        columns=["Models", "The first one's share of labels", "Pairs, by most labels"],
    )


def confusion(counts: pd.DataFrame) -> pd.DataFrame:
    """How often two labels of one pair said each thing."""
    words = {"a": "A", "tie": "Tie", "b": "B"}
    first, second, count = counts.columns
    table = counts.pivot(index=first, columns=second, values=count).loc[list(words), list(words)]
    table = table.map("{:,.0f}".format).rename(index=words, columns=words)
    return table.rename_axis(index="One says", columns=None).reset_index()


def slices(estimates: pd.DataFrame) -> list[str]:
    return [name for name in estimates["slice"].unique() if name != "all"]


def gaps(estimates: pd.DataFrame, measures: Sequence[str]) -> list[str]:
    """Why figures are missing, each reason once."""
    rows = pd.concat(pick(estimates, measure) for measure in measures)
    return list(rows.loc[rows["estimate"].isna(), "note"].unique())


def designs(planned: pd.DataFrame) -> pd.DataFrame:
    names = {"judged_pairs": "Pairs for judges", "screening_labels": "Of them only for screening"}
    return planned.rename(columns=lambda name: names.get(name, name.title()))


def questions(asked: pd.DataFrame) -> pd.DataFrame:
    answers = asked["answerable"].map({True: "yes", False: "no"})
    return asked.assign(answerable=answers).set_axis(["Question", "Answerable", "How"], axis=1)


def strata(drawn: pd.DataFrame) -> pd.DataFrame:
    drawn = drawn.sort_values("short", ascending=False, kind="stable")
    shown = drawn.assign(
        probability=drawn["probability"].map("{:.1%}".format),
        short=drawn["short"].map({True: "ran short", False: ""}),
    )
    return shown.set_axis(["Stratum", "Available", "Drawn", "Chance of a pair", ""], axis=1)


def actions(rows: pd.DataFrame) -> pd.DataFrame:
    shown = rows.assign(time=rows["time"].dt.strftime("%Y-%m-%d %H:%M"))
    titles = {"id": "ID", "time": "When (UTC)", "kind": "Action", "summary": "What", "lead": "By"}
    return shown.dropna(axis="columns", how="all").fillna("").rename(columns=titles)


def affected(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.rename(columns=str.title)
