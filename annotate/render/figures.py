"""Estimates as blocks: forest plots, heat maps and small tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from analysis import Audit
from analysis.wording import listed
from annotate.render import summaries
from annotate.render.blocks import Block, Curve, Forest, Heat, Point, Table, Text, Tone
from annotate.render.wording import MEASURES, Row, figure, in_rank_order, pick

MOST_ROWS = 20
MOST_TABLED = 60
MOST_REMARKS = 4
FEWEST_SHARED = 10
_READ_AGAINST_HALF = ("first_slot_rate", "long_variant_wins", "win_rate", "head_to_head")
_RANKED = ("win_rate", "assisted_win_rate", "bt_strength")
_CHOICES = ["verdicts", "ties", "grouping", "prompts", "answers"]


def title(measure: str) -> str:
    return MEASURES[measure].title + ", in points" * (MEASURES[measure].unit == "points")


def written(row: Row) -> str:
    """A figure without an interval comes with its count, so that nobody takes it for firm."""
    if pd.notna(row["estimate"]) and pd.isna(row["low"]):
        return f"{figure(row)} (n = {row['n']:,})"
    if row["measure"] == "family_preference" and pd.notna(row.get("p")):
        # As the paper that it comes from reports it.
        return f"{figure(row)}, p " + ("< 0.001" if row["p"] < 0.001 else f"= {row['p']:.2g}")
    return figure(row)


def point(row: Row, label: str, tone: Tone = "") -> Point:
    estimate, low, high = (_float(row[name]) for name in ("estimate", "low", "high"))
    return Point(label, estimate, low, high, written(row), tone)


def forest(
    rows: pd.DataFrame, label: str = "rater", tones: Mapping[str, Tone] | None = None
) -> list[Forest]:
    """One measure's rows, if any has a figure. The humans and the panel come last, in grey."""
    if not rows["estimate"].count():
        return []
    others: dict[str, Tone] = {"all": "quiet", "humans": "quiet"}
    records = sorted(rows.to_dict("records"), key=lambda row: row[label] in others)
    tone = others | dict(tones or {})
    points = [point(row, _named(row[label]), tone.get(row[label], "")) for row in records]
    _, unit, meaning = MEASURES[measure := records[0]["measure"]]
    reference = 0.5 if measure in _READ_AGAINST_HALF else None if unit == "share" else 0
    return [Forest(title(measure), meaning, points, unit, reference, remarks(rows))]


def ranked(rows: pd.DataFrame, label: str) -> Forest:
    """One measure for each model or slice, in the order given. Every row has an estimate."""
    thin = "A dot with no line is no surer: its prompts are too few or too alike for an interval."
    notes = [thin] * bool(rows["low"].isna().any()) + _first(len(rows))
    return replace(forest(rows.head(MOST_ROWS), label)[0], notes=notes)


def kappas(estimates: pd.DataFrame) -> list[Block]:
    """Cohen's kappa between each two of the annotators who share the most pairs."""
    rows = pick(estimates, "cohen_kappa").dropna(subset="estimate")
    rows = rows[rows["n"] >= FEWEST_SHARED]
    if rows.empty:
        return [Text(f"No two named annotators share {FEWEST_SHARED} pairs yet.")]
    both = pd.concat([rows, rows.rename(columns={"rater": "subject", "subject": "rater"})])
    shared = both.groupby("rater")["n"].sum()
    busiest = shared.nlargest(MOST_ROWS).index.sort_values()
    grid = both.pivot(index="rater", columns="subject", values="estimate").astype(float)
    grid = grid.reindex(index=busiest, columns=busiest).rename_axis(index=None)
    notes = [f"The {MOST_ROWS} of {len(shared):,} who share the most pairs."]
    title, _, meaning = MEASURES["cohen_kappa"]
    return [Heat(title, meaning, grid, notes=notes * (len(shared) > MOST_ROWS), unit="coefficient")]


def by_judge(estimates: pd.DataFrame, measures: Sequence[str]) -> Iterator[Block]:
    """One table of the measures that have a figure for each rater, and one for each of the rest."""
    asked = estimates[estimates["measure"].isin(measures) & (estimates["slice"] == "all")]
    rows = asked.dropna(subset="estimate").assign(rater=lambda rows: rows["rater"].map(_named))
    whole = rows["subject"] == "all"
    if plain := [measure for measure in measures if measure in set(rows["measure"][whole])]:
        table = summaries.across(rows[whole], "rater", "measure", "Rater", written)
        table = table[["Rater", *(MEASURES[measure].title for measure in plain)]]
        table = table.set_axis(["Rater", *map(title, plain)], axis=1)
        legend = [f"{MEASURES[m].title}: {_lower(m)}" for m in plain]
        asked = asked[asked["subject"] == "all"]
        # For a rater with no figure at all, one reason is enough.
        told = asked["rater"].map(_named).isin(table["Rater"]) | ~asked.duplicated("rater")
        yield Table("", table, notes=legend + remarks(asked[told]))
    for measure in measures:
        if len(about := rows[~whole & (rows["measure"] == measure)]):
            if measure in _RANKED:
                about = _strongest_first(about, estimates)
            shown, cut = _capped(about, "subject")
            table = summaries.across(shown, "subject", "rater", "", written)
            # A head-to-head's note is its own tally, and no remark on the table.
            notes = cut + (remarks(about) if measure != "head_to_head" else [])
            yield Table(title(measure), table, MEASURES[measure].meaning, notes)


def remarks(rows: pd.DataFrame) -> list[str]:
    """Why figures are missing or need care: the commonest notes, with what each applies to."""
    noted = rows[rows["note"] != ""]
    found = []
    for note in noted["note"].value_counts().index[:MOST_REMARKS]:
        hit = noted[noted["note"] == note]
        same = rows[rows["measure"].isin(hit["measure"])]
        about = []
        if len(same) < len(rows):
            about.append(listed(MEASURES[measure].title for measure in hit["measure"]))
        if hit["rater"].nunique() < same["rater"].nunique():
            about.append(listed(map(_named, hit["rater"])))
        elif hit["subject"].nunique() < same["subject"].nunique():
            about.append(listed(hit["subject"]))
        found.append(f"{' for '.join(about)}: {note}" if about else note)
    return found


def by_slice(
    estimates: pd.DataFrame, tag: str, measures: Sequence[str], *, explain: bool = False
) -> Iterator[Block]:
    """For each measure, a row for each of the tag's values and a column for each rater."""
    sliced = estimates[estimates["slice"].str.startswith(f"{tag}=")]
    for measure in measures:
        rows = sliced[sliced["measure"] == measure]
        if rows["estimate"].count():
            value = rows["slice"].str.removeprefix(f"{tag}=")
            value = value.where(rows["subject"] == "all", value + ": " + rows["subject"])
            rows = rows.assign(slice=value, rater=rows["rater"].map(_named))
            rows, cut = _capped(rows, "slice")
            shape = "slice", "rater", tag
            if rows["rater"].nunique() > max(6, value.nunique()):
                shape = "rater", "slice", "Rater"
            yield Table(title(measure), summaries.across(rows, *shape, _rounded), notes=cut)
        elif explain and len(rows) and pick(estimates, measure)["estimate"].count():
            why = rows["note"].mode().iloc[0]
            yield Text(f"{MEASURES[measure].title} is withheld in every slice. {why}", "quiet")


def _capped(rows: pd.DataFrame, down: str) -> tuple[pd.DataFrame, list[str]]:
    """Sixty models meet in 1,770 ways, which nobody reads in a table."""
    names = rows[down].unique()
    if len(names) <= MOST_TABLED:
        return rows, []
    cut = f"The first {MOST_TABLED} of {len(names):,} rows; --json has them all."
    return rows[rows[down].isin(names[:MOST_TABLED])], [cut]


def _rounded(row: Row) -> str:
    """A slice is too small for a rate's decimals to mean anything."""
    if MEASURES[row["measure"]].unit != "share" or pd.isna(row["low"]):
        return written(row)
    return f"{row['estimate']:.0%} ({100 * row['low']:.0f} to {100 * row['high']:.0f})"


def families(audit: Audit) -> list[Block]:
    """Each judge's support for each family, the judges' own families first."""
    support = audit.support.dropna(subset="support")
    if min(support["family"].nunique(), support["judge"].nunique()) < 2:
        return []
    shares = support.pivot(index="family", columns="judge", values="support").astype(float)
    own = support[support["own"]]
    order = list(dict.fromkeys([*own.sort_values("judge")["family"], *shares.index]))
    caption = (
        "Percent of a family's pairs that each judge gives to it. An outlined cell is the judge's "
        "own family: compare it along its row."
    )
    return [
        Heat(
            "Support for each family",
            caption,
            shares.loc[order[:MOST_ROWS]].rename_axis(index="Family"),
            frozenset(zip(own["family"], own["judge"], strict=True)),
            notes=_first(len(order)),
        )
    ]


def rankings(estimates: pd.DataFrame) -> list[Block]:
    """Win rates and places by each rater, the strongest model first."""
    rates = pick(estimates, "win_rate").dropna(subset="estimate").query("rater != 'consensus'")
    if rates.empty:
        return []
    shares, strengths = (
        rows.pivot(index="subject", columns="rater", values="estimate").astype(float)
        for rows in (rates, pick(estimates, "bt_strength"))
    )
    order = _strongest_first(rates, estimates)["subject"].unique()
    shares = shares.loc[order, sorted(shares.columns, key=lambda rater: rater != "humans")]
    shares = shares.rename_axis(index="Model")
    caption = (
        "Win rates in percent. Places are by Bradley-Terry strength, which allows for whom a "
        "model met. Close places can differ by chance."
    )
    places = strengths.round(9).rank(ascending=False, method="min")
    notes = _first(len(shares)) + remarks(rates)
    return [Heat("Rankings", caption, shares.head(MOST_ROWS), places=places, notes=notes)]


def _strongest_first(rows: pd.DataFrame, estimates: pd.DataFrame) -> pd.DataFrame:
    """By the humans' strengths, or else by those of the judge that saw most."""
    seen = pick(estimates, "bt_strength").groupby("rater")["n"].sum()
    rater = "humans" if "humans" in seen else str(seen.idxmax())
    return in_rank_order(rows, estimates, rater)


def curve(audit: Audit, rater: str) -> list[Block]:
    """A judge's family effect, or the whole panel's, under every specification."""
    specifications = audit.specifications[audit.specifications["rater"] == rater]
    for measure in ("family_lift", "uninvolved_delta", "family_preference"):
        rows = specifications[specifications["measure"] == measure].sort_values("estimate")
        if rows.empty:
            continue
        points = [
            point(row, row["change"] or "The main analysis", "" if row["change"] else "bad")
            for row in rows.to_dict("records")
        ]
        choices = rows[_CHOICES].assign(without=rows["without"].mask(rows["without"] == ""))
        varied = choices.loc[:, choices.nunique(dropna=False) > 1]
        caption = (
            f"{title(measure)}, under {len(rows):,} ways to analyse the same "
            f"verdicts; the main one is red. The interval is above zero in "
            f"{(rows['low'] > 0).sum():,} of them and below zero in {(rows['high'] < 0).sum():,}."
        )
        if measure != "family_lift":
            caption += " This measure also rises for a fair, sharp judge, so it is no finding."
        return [
            Curve(f"Specification curve: {_named(rater)}", caption, points, varied.astype("str"))
        ]
    return []


def _float(value: float | None) -> float:
    return math.nan if pd.isna(value) else float(value)


def _named(rater: str) -> str:
    return "all judges" if rater == "all" else rater


def _lower(measure: str) -> str:
    meaning = MEASURES[measure].meaning
    return meaning if meaning.startswith("Cohen") else meaning[0].lower() + meaning[1:]


def _first(rows: int) -> list[str]:
    return [f"The first {MOST_ROWS} of {rows:,}."] * (rows > MOST_ROWS)
