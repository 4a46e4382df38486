"""Which questions a line-up of models and judges can answer, before anyone labels."""

from collections.abc import Iterable

import pandas as pd

from analysis.families import families
from analysis.judges.lift import FEWEST_FAMILIES
from analysis.wording import listed


def answerable(
    models: pd.DataFrame | None, generators: Iterable[str], judges: Iterable[str]
) -> pd.DataFrame:
    """A row for each question: question, answerable, and how or what is missing."""
    generators, judges = sorted(set(generators)), sorted(set(judges))
    family = families(models).to_dict()
    lone = "It takes two models to make a pair." * (len(generators) < 2)
    unjudged = lone or "There is no judge yet." * (not judges)
    questions = [
        ("Which model do people prefer?", lone, "By the win rates, and head to head."),
        ("Do the judges decide as people do?", unjudged, "By their match with people's consensus."),
        ("Does the order sway a judge?", unjudged, "By judging both orders."),
    ]
    missing = [name for name in (*generators, *judges) if name not in family]
    undeclared = f"No family is declared for {listed(missing)}." * bool(missing)
    candidates, bench = ({family.get(name) for name in names} for names in (generators, judges))
    for judge in judges:
        obstacle = lone or undeclared or _family_obstacle(family[judge], candidates, bench)
        questions.append((f"Does {judge} favour its own family?", obstacle, "By its family lift."))
    rows = [(question, not obstacle, obstacle or how) for question, obstacle, how in questions]
    return pd.DataFrame(rows, columns=["question", "answerable", "reason"])


def _family_obstacle(own: str, candidates: set[str | None], bench: set[str | None]) -> str:
    if own not in candidates:
        return "No candidate is of its family, so it has none to favour here."
    if candidates == {own}:
        return "Every candidate is of its family. Add a model of another."
    if len(bench) < FEWEST_FAMILIES:
        return (
            "Telling favour from a keener eye for quality needs judges of three families; "
            f"the judges' families are {listed(bench)}."
        )
    return ""
