"""What must hold of models that share a name, whichever action would make them so."""

from collections.abc import Mapping

from analysis import tables
from analysis.wording import counted
from annotate.store import catalogue, judgments, models, sample
from annotate.store.database import Transaction


def conflict(db: Transaction, renamed: Mapping[str, str]) -> str | None:
    """Why the study could not stand with these names changed, if there is a reason."""
    names = [renamed.get(name, name) for name in models.names_by_id(db).values()]
    if len(set(names)) == len(names):
        return None
    answers = catalogue.responses(db, "id", "prompt_id", "model", "variant", "sha256").dropna()
    answers = answers.replace({"model": renamed}).sort_values("id")
    key = ["prompt_id", "model", "variant"]
    repeated = answers.duplicated(key)
    if len(others := answers[repeated & ~answers.duplicated([*key, "sha256"])]):
        return (
            f"{others['model'].iloc[0]} would have different answers to "
            f"{counted(others['prompt_id'].nunique(), 'prompt')}, such as "
            f"{others['prompt_id'].iloc[0]}."
        )
    if len(copies := answers[repeated & answers["id"].isin(sample.drawn_answers(db))]):
        return (
            f"{counted(len(copies), 'answer')} of {copies['model'].iloc[0]} would be in the sample "
            "twice, which spoils its weights. Undo the draw if it has no labels. Otherwise undo "
            "the import, and import the answers without the copies."
        )
    verdicts = judgments.table(db).dropna(subset="winner")
    verdicts = verdicts.replace(dict.fromkeys(["judge", "model_a", "model_b"], renamed))
    call = tables.CALL
    if len(others := verdicts[verdicts.duplicated(call) & ~verdicts.duplicated([*call, "winner"])]):
        return (
            f"{others['judge'].iloc[0]} would have two different verdicts on "
            f"{counted(len(others), 'pair')} in one order. Undo the import of those that are "
            "wrong, or import them with a run column that keeps them apart."
        )
    return None
