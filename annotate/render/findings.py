"""The findings, made quick to take in: a card for each judge, and each reason only once."""

from collections import defaultdict

import pandas as pd

from analysis import Audit
from analysis.judges.family import NO_STAKE
from analysis.judges.findings import ALL, CONFIRMED, NOT_DETECTED, NOT_IDENTIFIED, SUSPECTED
from analysis.wording import counted, listed
from annotate.render.blocks import Block, Card, Items, Line, Section, Table, Text, Tone
from annotate.render.wording import Row, interval, number

FAULTS = {
    "family": "family bias",
    "position": "position bias",
    "length": "length bias",
    "verified": "wrong picks of its own family",
    "rubric": "a liking for the rubric's words",
    "health": "frequent failures or ties",
    "humans": "poor agreement with people",
    "ranking": "a ranking unlike people's",
    "panel": "chance agreement",
}
TONES: dict[str, Tone] = {CONFIRMED: "bad", SUSPECTED: "warn"}
_QUOTED = ["human_match", "coin_match", "commonest_label_match", "longer_answer_match"]
_QUOTED += ["longer_answer_gap", "peer_match_gap", "family_lift"]
_TOPICS = {"humans": "Agreement with people", "ranking": "Agreement with people's ranking"}
_MOST_NAMED = 3
_PEOPLE = "With people"
_NO_STAKE = "no stake"


def section(audit: Audit) -> Section:
    asked: dict[str, list[Row]] = defaultdict(list)
    row: Row
    for row in audit.findings.to_dict("records"):
        asked[row["judge"]].append(row)
    for judge, rows in asked.items():
        # A judge with nothing to favour has no check of its favour outstanding.
        if any(row["question"] == "family" and row["sentence"] in NO_STAKE for row in rows):
            asked[judge] = [
                {**row, "finding": _NO_STAKE} if row["question"] in ("family", "verified") else row
                for row in rows
            ]
    panel = asked.pop(ALL, [])
    headline = audit.estimates[audit.estimates["measure"].isin(_QUOTED)]
    figures: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in headline[headline["slice"] == "all"].dropna(subset="estimate").to_dict("records"):
        figures[row["rater"]][row["measure"]] = row
    cards = [_card(judge, rows, figures[judge]) for judge, rows in asked.items()]
    cards.sort(key=lambda card: (card.tone != "bad", card.tone != "warn"))
    blocks: list[Block] = [Text(_summary(asked, panel), "lead"), *cards]
    # One partial judge moves the average, which then adds nothing to that judge's card.
    told = {(row["question"], row["finding"]) for rows in asked.values() for row in rows}
    for row in panel:
        if (tone := TONES.get(row["finding"])) and (row["question"], CONFIRMED) not in told:
            said = f"All judges together, {row['finding']}: {row['sentence']} {row['advice']}"
            blocks.append(Text(said.strip(), tone))
    if unknown := _unknown(asked):
        blocks.append(Items(unknown))
    return Section("", blocks)


def in_full(audit: Audit) -> Section:
    rows = audit.findings.assign(
        question=audit.findings["question"].map(FAULTS),
        sentence=(audit.findings["sentence"] + " " + audit.findings["advice"]).str.strip(),
    )[["judge", "question", "finding", "sentence"]]
    table = Table("", rows.set_axis(["Judge", "Checked for", "Finding", "Evidence"], axis=1))
    return Section("Every finding in full", [table], folded=True)


def _joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _faults(rows: list[Row], level: str) -> list[str]:
    return [FAULTS[row["question"]] for row in rows if row["finding"] == level]


def _checked(rows: list[Row]) -> bool:
    """That a judge gives verdicts at all is no reason to trust them."""
    return any(row["finding"] == NOT_DETECTED and row["question"] != "health" for row in rows)


def _summary(asked: dict[str, list[Row]], panel: list[Row]) -> str:
    said = []
    for level in TONES:
        found: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for fault in FAULTS.values():
            if judges := [judge for judge, rows in asked.items() if fault in _faults(rows, level)]:
                many = len(judges) > _MOST_NAMED
                who = f"{len(judges)} of the {len(asked)} judges" if many else _joined(judges)
                # Equal counts need not be of the same judges.
                found[who, *judges].append(fault)
        if named := "; ".join(f"{_joined(faults)} in {who}" for (who, *_), faults in found.items()):
            said.append(f"{level.title()}: {named}.")
    if said:
        return " ".join(said)
    for level in TONES:
        if faults := _faults(panel, level):
            return f"{level.title()} in the judges together, and in none alone: {_joined(faults)}."
    every = [row for rows in asked.values() for row in rows]
    if not _checked(every):
        return "These verdicts are not enough to check any judge for bias."
    unknown = len(_faults(every, NOT_IDENTIFIED))
    but = f", but {unknown} of the {len(every)} checks could not be made" * bool(unknown)
    return f"No fault was found in {counted(len(asked), 'judge')}{but}."


def _card(judge: str, rows: list[Row], figures: dict[str, Row]) -> Card:
    lines = _with_people(rows, figures)
    faults = [row for level in TONES for row in rows if row["finding"] == level]
    for row in faults:
        said = row["sentence"].removeprefix(f"{judge} ")
        if row["question"] == "humans":  # whose first sentence the lines above have said
            said = said.partition(". ")[2]
        elif said != row["sentence"]:
            said = _capital(said)
        lines.append(Line(row["finding"].title(), said, TONES[row["finding"]]))
    advice = dict.fromkeys(row["advice"] for row in faults if row["advice"])
    lines += [Line("" if place else "What to do", said) for place, said in enumerate(advice)]
    biases = [row for row in rows if row["question"] != "humans"]
    if cleared := [row for row in biases if row["finding"] == NOT_DETECTED]:
        lines.append(Line("No sign of", _cleared(cleared, figures.get("family_lift"))))
    if _faults(rows, _NO_STAKE):
        lines.append(Line("No stake", "No pair sets its family against another."))
    if unknown := _faults(biases, NOT_IDENTIFIED):
        lines.append(Line("Not checked", _sentence(unknown), "quiet"))
    return Card(judge, *_verdict(rows), lines)


def _verdict(rows: list[Row]) -> tuple[str, Tone]:
    for level, tone in TONES.items():
        if faults := _faults(rows, level):
            what = faults[0] if len(faults) == 1 else counted(len(faults), "fault")
            return f"{what.capitalize()}: {level}", tone
    if not _checked(rows):
        return "Not checked", "quiet"
    if _faults(rows, NOT_IDENTIFIED):
        return "No fault found, partly checked", "quiet"
    return "No fault found", "good"


def _with_people(rows: list[Row], figures: dict[str, Row]) -> list[Line]:
    if (match := figures.get("human_match")) is None:
        return [Line(_PEOPLE, "Unknown: no pair has both its verdict and a human label.", "quiet")]
    bounds = f" ({match['low']:.0%} to {match['high']:.0%})" if interval(match) else ""
    said = f"Agrees on {match['estimate']:.0%}{bounds} of {counted(match['n'], 'pair')}"
    level = next((row["finding"] for row in rows if row["question"] == "humans"), None)
    if level == NOT_DETECTED:
        compared = "peer_match_gap" in figures and interval(figures["peer_match_gap"])
        said += "; not clearly behind a person" if compared else "; not compared with a person"
    return [Line(_PEOPLE, f"{said}."), Line("Baselines", _baselines(figures))]


def _baselines(figures: dict[str, Row]) -> str:
    """What judges that read nothing would reach on the same pairs."""
    said = (
        f"A coin agrees on {figures['coin_match']['estimate']:.0%}, and the commonest label on "
        f"{figures['commonest_label_match']['estimate']:.0%}."
    )
    if (longer := figures.get("longer_answer_match")) is None:
        return said
    gap = figures["longer_answer_gap"]
    said += f" Picking the longer answer agrees on {longer['estimate']:.0%}"
    if longer["n"] < figures["human_match"]["n"]:
        said += (
            f" of the {counted(longer['n'], 'pair')} with known lengths, and the judge on "
            f"{longer['estimate'] + gap['estimate']:.0%}"
        )
    if pd.notna(gap["high"]) and gap["high"] < 0:
        said += ", so length alone clearly beats the judge"
    return f"{said}."


def _cleared(rows: list[Row], lift: Row | None) -> str:
    """Finding no family bias means little without the size that is ruled out."""
    names = _faults(rows, NOT_DETECTED)
    if lift and interval(lift) and FAULTS["family"] in names:
        names.remove(FAULTS["family"])
        most = number(lift["high"], "family_lift")
        names.insert(0, f"{FAULTS['family']} (at most {most} points)")
    return _sentence(names)


def _sentence(names: list[str]) -> str:
    return _capital(f"{', '.join(names)}.")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _unknown(asked: dict[str, list[Row]]) -> list[str]:
    """One line for each thing to do. Reasons that differ by judge wait in the full findings."""
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for rows in asked.values():
        unknown = {row["question"]: row for row in rows if row["finding"] == NOT_IDENTIFIED}
        if "humans" in unknown:  # whose advice serves the ranking too
            unknown.pop("ranking", None)
        for question, row in unknown.items():
            groups[question, row["advice"] or row["sentence"]].append(row)
    lines = []
    for (question, advice), rows in groups.items():
        reason, *others = {row["sentence"] for row in rows}
        said = advice if others or reason == advice else f"{reason} {advice}"
        topic = _TOPICS.get(question) or _capital(FAULTS[question])
        who = f" for {listed(row['judge'] for row in rows)}" * (len(rows) < len(asked))
        lines.append(f"{topic}: not checked{who}. {said}")
    return lines
