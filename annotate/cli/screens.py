"""The layout of each report in the terminal."""

from annotate.cli import output
lazy from analysis import Agreement
lazy from annotate.model.results import Budget, Progress
lazy from annotate.render import summaries, wording

_NEXT = {
    "import": "import answers with `pairjury import FILE`.",
    "sample": "draw pairs with `pairjury sample --pairs N`.",
    "invite": "invite annotators with `pairjury invite NAME`, and run `pairjury serve`.",
    "label": "keep `pairjury serve` running while people label.",
    "recruit": "only someone new can give the last labels. `pairjury invite` them, or go on to "
    "`pairjury agreement` and `pairjury audit` without.",
    "adjudicate": "settle the disputed pairs on the Adjudicate page of `pairjury serve`.",
    "export": "read `pairjury agreement` and `pairjury audit`, then `pairjury export`.",
}


def status(progress: Progress) -> None:
    count = {name: f"{value:,}" for name, value in progress.counts.items()}
    for line in (
        "Responses  {responses}; prompts {prompts}; models {models}",
        "Judgments  {judgments}; judges {judges}",
        "Labels     {labels}; excluded {excluded_labels}; anonymous {anonymous_labels}; "
        "flags {flagged}; skips {skipped}",
        "Sample     {sampled_pairs} pairs; labels planned {labels_planned}; wanted {labels_wanted}",
        "Quality    gold {gold_pairs}; practice {practice_pairs}; to adjudicate {to_adjudicate}",
    ):
        output.say(line.format_map(count))
    if progress.people:
        output.heading("People")
        output.table(
            ["Name", "Access", "Labels", ""],
            [
                (
                    p["name"],
                    p["access"],
                    p["labels"],
                    ", ".join(m for m in ("simulated", "excluded") if p[m]),
                )
                for p in progress.people
            ],
        )
    if progress.simulated:
        output.notes(["This study holds simulated labels or judgments."])
    next_step(progress)


def next_step(progress: Progress) -> None:
    output.heading(f"Next: {_NEXT[progress.step]}")


def agreement(found: Agreement) -> None:
    estimates = found.estimates
    output.say(found.headline)
    output.frame("Win rates", summaries.win_rates(estimates))
    output.frame("Head to head", summaries.head_to_head(estimates))
    output.frame("Agreement", summaries.coefficients(estimates))
    output.say(f"Symmetric alpha: {wording.MEASURES['alpha_symmetric'].meaning}")
    sliced = estimates[
        (estimates["slice"] != "all")
        & estimates["measure"].isin(["alpha_symmetric", "exact_agreement"])
    ]
    output.frame("Agreement by slice", summaries.across(sliced, "slice", "measure", "Slice"))
    for name in summaries.slices(estimates):
        output.frame(f"Win rates, {name}", summaries.win_rates(estimates, name))
    kappas = wording.pick(estimates, "cohen_kappa").dropna(subset="estimate")
    kappas = kappas.assign(rater=kappas["rater"] + " and " + kappas["subject"]).nlargest(10, "n")
    output.frame(
        "Annotators who share the most pairs", summaries.across(kappas, "rater", "measure", "Who")
    )
    people = found.annotators.sort_values("excluded", ascending=False, kind="stable")
    output.frame("Annotators", people[["annotator", "labels", "status"]].rename(columns=str.title))
    settled = found.consensus["status"].value_counts()
    output.frame("Consensus", settled.rename_axis("Status").reset_index(name="Pairs"))
    output.notes([*found.notes, *summaries.gaps(estimates, wording.COEFFICIENTS)])


def plan(found: Budget) -> None:
    output.frame("What each design needs", summaries.designs(found.designs))
    if found.shortfall:
        output.say(found.shortfall)
    output.frame("What this study can answer", summaries.questions(found.questions))
    output.notes(found.assumptions)
