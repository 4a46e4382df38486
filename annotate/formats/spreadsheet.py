"""Keep text from running as a formula when a CSV file is opened in a spreadsheet.

Such text is written after an apostrophe, which reading takes off again. Text that already looks
guarded gets one more, so the round trip is exact. In other people's files an apostrophe is part of
the text. So where the headers could be anyone's, a further column marks the rows that we guarded.
"""

import pandas as pd

from annotate.formats.names import is_export, squashed

_FORMULA = r"'*[=+\-@\t\r]"
_MARK = "pairjury_escaped"


def guarded(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    changed = pd.Series(False, frame.index)
    for name in frame.select_dtypes(["string", "str", "object"]):
        cells = frame[name].astype("str")
        if (risky := cells.str.match(_FORMULA)).any():
            frame[name] = cells.mask(risky, "'" + cells)
            changed |= risky
    if changed.any() and not is_export(frame.columns):
        frame[_MARK] = changed.map({True: "yes", False: ""})
    return frame.rename(columns=lambda name: f"'{name}" if name[:1] in "=+-@" else name)


def unguarded(frame: pd.DataFrame, *, from_csv: bool) -> pd.DataFrame:
    """A workbook has our apostrophes only if it was saved from a CSV file, as the mark shows."""
    if marks := [name for name in frame.columns if squashed(name) == squashed(_MARK)]:
        ours = frame.pop(marks[0]).str.strip().str.lower() == "yes"
    elif from_csv and is_export(frame.columns):
        ours = pd.Series(True, frame.index)
    else:
        return frame
    for name in frame:
        if (marked := ours & frame[name].str.match("'" + _FORMULA)).any():
            frame[name] = frame[name].mask(marked, frame[name].str[1:])
    return frame.rename(columns=lambda name: name.removeprefix("'"))
