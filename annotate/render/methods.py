"""The methods paragraph and the provenance, written from what this audit really did."""

import pandas as pd

from analysis import Audit
from analysis.wording import counted
from annotate.model.audits import Evidence, Provenance
from annotate.render.blocks import Block, Items, Section, Table, Text
from annotate.render.wording import pick

_HASH = 16
_CONSENSUS = {
    "plurality": "the plurality of a pair's labels",
    "unanimous": "the label that all of a pair's annotators gave",
    "confidence": "the confidence-weighted plurality of a pair's labels",
    "dawid-skene": "the most likely label under the Dawid-Skene model",
}


def sections(evidence: Evidence, audit: Audit, origin: Provenance) -> list[Section]:
    notes: list[Block] = [Items(list(dict.fromkeys(audit.notes)))] if audit.notes else []
    return [
        Section("Methods", [Text(paragraph(evidence, audit, origin)), *notes]),
        Section("Provenance", _provenance(origin)),
    ]


def paragraph(evidence: Evidence, audit: Audit, origin: Provenance) -> str:
    """A sentence appears only if its step was carried out."""
    known = audit.estimates.dropna(subset="estimate")
    has, chosen = set(known["measure"]), audit.settings
    judgments = evidence.judgments
    judges = audit.judges["judge"].nunique()
    said = [
        f"We audited {counted(judges, 'LLM judge')} with pairjury {origin.version}, from "
        f"{counted(judgments['winner'].count(), 'pairwise verdict')} on the answers of "
        f"{counted(len(audit.candidates), 'model')} to "
        f"{counted(judgments['prompt_id'].nunique(), 'prompt')}."
    ]
    if evidence.simulated:
        said.append(f"The data include simulated {' and '.join(evidence.simulated)}.")
    if failures := judgments["winner"].isna().sum():
        said.append(f"We left out {counted(failures, 'call')} that gave no verdict.")
    said.append(_orders(chosen["reconcile"] == "strict", "flip_rate" in has))
    if "human_match" in has:
        said.append(_humans(evidence.labels, audit, len(origin.excluded)))
        said.append(
            "Each judge was also compared with a coin and the commonest label, and its win rates "
            "with the humans' on the same pairs, allowing it three times their margin over 50%."
        )
    if len(pick(known, "first_slot_rate")):
        said.append(
            "Position bias was tested on the share of decisive verdicts for the answer shown first."
        )
    if "family_lift" in has:
        said.append(
            "Family preference was estimated as a judge's extra support for its own family's "
            "answers over judges with no family in the pair, adjusted for how sharply each judge "
            "separates answers; it was called confirmed only if the unadjusted difference was also "
            "above zero, and the estimate stayed so with any one other judge left out."
        )
    if "human_anchored_lift" in has:
        said.append(
            f"Support for a judge's own family was{' also' * ('family_lift' in has)} compared with "
            "the human labels, correcting for annotator noise."
        )
    if "same_family_coefficient" in has:
        said.append(
            "Nested fractional-logit regressions, with errors clustered by prompt, added controls "
            "to a same-family term."
        )
    if len(audit.specifications):
        said.append("The family effect was estimated again under alternative analytic choices.")
    if known["low"].count():
        said.append(
            "Intervals are 95%, from a jackknife over whole prompts or conversations, and each "
            "question's findings are Bonferroni-corrected across judges at "
            f"{chosen['significance']:g}."
        )
    else:
        said.append("There were too few prompts for intervals or tests.")
    return " ".join(said)


def _orders(strict: bool, both: bool) -> str:
    if not both:
        return "No pair was judged in both recorded orders. A tie counted as half a win."
    if strict:
        return (
            "A win counted only if it held in both presentation orders; other outcomes were ties, "
            "worth half, and pairs judged in one order were left out."
        )
    return (
        "A tie counted as half a win, and verdicts were averaged over repeats and then over the "
        "two presentation orders, where both were judged."
    )


def _humans(labels: pd.DataFrame, audit: Audit, excluded: int) -> str:
    sampled = labels[labels["purpose"] == "sample"]
    named, anonymous = sampled["annotator"].nunique(), sampled["annotator"].isna().sum()
    makers = [counted(named, "annotator")] * bool(named) + ["anonymous voters"] * bool(anonymous)
    if excluded:
        screening = f"we excluded {counted(excluded, 'annotator')}, whose labels are in that count"
    elif named and audit.settings["screen"]:
        screening = "screening excluded no annotator"
    else:
        screening = "annotators were not screened"
    overruled = ", unless an adjudicator ruled" * bool((labels["purpose"] == "adjudication").any())
    picked = " Hand-picked pairs were kept out of the comparison." * bool(
        (labels["purpose"] == "picked").any()
    )
    consensus = _CONSENSUS[str(audit.settings["method"])]
    return (
        f"Judges were compared with {counted(len(sampled), 'label')} from {' and '.join(makers)}; "
        f"{screening}. The consensus was {consensus}{overruled}.{picked}"
    )


def _provenance(origin: Provenance) -> list[Block]:
    facts = [("pairjury", origin.version)]
    facts += [
        (row["table"].title(), f"{counted(row['rows'], 'row')}, hash {row['hash'][:_HASH]}")
        for row in origin.tables.to_dict("records")
    ]
    facts += [(f"File {name}", f"hash {sha[:_HASH]}") for name, sha in origin.sources.to_numpy()]
    family_table = origin.family_table and f"version {origin.family_table[:_HASH]}"
    facts.append(("Family table", family_table or "none declared"))
    seeds = [f"{origin.seed} for the statistics"] + [
        f"{draw['seed']} for the sample of {counted(draw['pairs'], 'pair')}"
        for draw in origin.draws.to_dict("records")
    ]
    facts.append(("Seeds", "; ".join(seeds)))
    excluded = origin.excluded
    facts.append(("Excluded annotators", ", ".join(excluded["annotator"]) or "none"))
    blocks: list[Block] = [
        Table("", pd.DataFrame(facts, columns=["What", "Value"])),
        Table("Models", _words(origin.models)),
    ]
    if len(origin.runs):
        blocks.append(Table("Runs", _words(origin.runs.drop(columns="rubric"))))
    return blocks


def _words(rows: pd.DataFrame) -> pd.DataFrame:
    """An empty column goes, unless its being empty is what a reader needs to see."""
    kept = rows.notna().any() | rows.columns.isin(["family", "revision"])
    shown = rows.loc[:, kept].astype("str").fillna("unknown")
    return shown.rename(columns=lambda name: name.replace("_", " ").capitalize())
