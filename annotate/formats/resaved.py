"""Recognise earlier votes in a file that a spreadsheet has saved again.

Saving cuts or rounds times, may drop their zone, shortens numbers and rewrites line ends. Read as
they are, unchanged votes would pass for further ones, and a corrected vote for an older one.
"""

from collections.abc import Callable, Sequence

import pandas as pd

from analysis import orientation, tables

type Times = pd.Series[pd.Timestamp]

_VOTER = [*tables.PAIR, "annotator", "purpose"]
_SAID = ["swapped", "winner", "confidence", "seconds", "note"]
_QUARTER = "15min"  # every zone is a whole number of these from UTC

# What a time may have become, from the least loss to the greatest.
_LOSSES: list[Callable[[Times], Times]] = [
    lambda time: time.dt.floor("s"),
    lambda time: (time + pd.Timedelta("0.5s")).dt.floor("s"),
    lambda time: time.dt.floor("min"),
    lambda time: (time + pd.Timedelta("30s")).dt.floor("min"),
    lambda time: time.dt.floor("D"),
    lambda time: time.mask(time.notna()),
]


def restored(rows: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """The labels in `rows`, with what saving took from those that are in `earlier` put back.

    An unchanged vote then equals the earlier one. A changed one is no older than the vote that it
    was, and is marked in the column `corrected`.
    """
    if earlier.empty:
        return rows.assign(corrected=False)
    found, earlier = rows.reset_index(drop=True), earlier.reset_index(drop=True)
    new, old = _coded(found, earlier)
    matches = _matches(new, old, old[old["named"] & orientation.standing(earlier)[old.index]])
    was = earlier.loc[list(matches.values())].set_axis(list(matches)).reindex(found.index)
    same = found.index.isin([n for n, o in matches.items() if new["vote"][n] == old["vote"][o]])
    return rows.assign(
        time=found["time"].mask(same | (was["time"] > found["time"]), was["time"]).array,
        seconds=found["seconds"].mask(same, was["seconds"]).array,
        note=found["note"].mask(same, was["note"]).array,
        corrected=(~same & was["time"].notna() & found["time"].notna()).array,
    )


def _coded(rows: pd.DataFrame, earlier: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A number for who voted on what, and one for that with what they said; where both have it."""
    used = [*_VOTER, *_SAID[1:], "time"]
    both = orientation.oriented(pd.concat([rows[used], earlier[used]], keys=["new", "old"]))
    both["seconds"] = both["seconds"].round(2)
    both["note"] = both["note"].str.replace(r"\s+", " ", regex=True).str.strip()
    coded = both[["time"]].assign(
        voter=both.groupby(_VOTER, sort=False, dropna=False).ngroup(),
        vote=both.groupby([*_VOTER, *_SAID], sort=False, dropna=False).ngroup(),
        named=both["annotator"].notna(),
    )
    new, old = coded.iloc[: len(rows)].droplevel(0), coded.iloc[len(rows) :].droplevel(0)
    return new.loc[new["voter"].isin(old["voter"])], old.loc[old["voter"].isin(new["voter"])]


def _matches(new: pd.DataFrame, old: pd.DataFrame, standing: pd.DataFrame) -> dict[int, int]:
    """For each new row that was an old one, which."""
    matches = _paired(new, old, ["vote", "time"])

    def unmatched() -> tuple[pd.DataFrame, pd.DataFrame]:
        return new[~new.index.isin(matches)], old[~old.index.isin(matches.values())]

    shifts = [pd.Timedelta(0), *_zone_shifts(*unmatched())]
    # A person's only row on a pair is their standing vote, even if an earlier one said the same.
    single = unmatched()[0].loc[lambda rows: ~new["voter"].duplicated(keep=False)[rows.index]]
    matches |= _paired_in_time(single, standing, "voter", shifts)
    matches |= _paired_in_time(*unmatched(), "vote", shifts)
    matches |= _paired_in_time(*unmatched(), "voter", shifts)
    # What is left may be a correction that was added below the row that it corrects.
    return matches | _paired_in_time(unmatched()[0], standing, "voter", shifts)


def _paired(new: pd.DataFrame, old: pd.DataFrame, on: list[str]) -> dict[int, int]:
    """Rows that are equal in those columns, one to one, counted from the last."""
    left, right = (
        rows[on].assign(nth=rows.groupby(on, dropna=False).cumcount(ascending=False), at=rows.index)
        for rows in (new, old)
    )
    pairs = left.merge(right, on=[*on, "nth"])
    return dict(zip(pairs["at_x"].tolist(), pairs["at_y"].tolist(), strict=True))


def _paired_in_time(
    new: pd.DataFrame, old: pd.DataFrame, on: str, shifts: Sequence[pd.Timedelta]
) -> dict[int, int]:
    """Rows that are equal in one column, where either's time is what is left of the other's."""
    matches: dict[int, int] = {}
    for shift in shifts:
        times = new["time"] - shift, old["time"]
        forms = [(_LOSSES[0](times[0]), _LOSSES[0](times[1]))]
        for lose in _LOSSES[1:]:
            forms += [(times[0], lose(times[1])), (lose(times[0]), times[1])]
        for new_time, old_time in forms:
            left = new.assign(time=new_time)[~new.index.isin(matches)]
            right = old.assign(time=old_time)[~old.index.isin(matches.values())]
            if left.empty or right.empty:
                return matches
            matches |= _paired(left, right, [on, "time"])
    return matches


def _zone_shifts(new: pd.DataFrame, old: pd.DataFrame) -> list[pd.Timedelta]:
    """By how much times moved when their zone was lost, if most of the unchanged votes show that.

    Round times show nothing: two sessions at 9:00 and 10:00 are an hour apart too.
    """
    pairs = _paired(new, old, ["vote"])
    now = new.loc[list(pairs), "time"].reset_index(drop=True)
    before = old.loc[list(pairs.values()), "time"].reset_index(drop=True)
    shift = (now - before).dt.round(_QUARTER)
    fits = ((now - before - shift).abs() < pd.Timedelta("1min")) & (shift.abs() <= "14h")
    fits &= (now != now.dt.floor(_QUARTER)) | (before != before.dt.floor(_QUARTER))
    if fits.sum() <= len(fits) / 2:
        return []
    return [found for found in shift[fits].unique() if found]
