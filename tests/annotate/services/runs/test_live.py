"""A real model, on request: set PAIRJURY_LIVE_URL and PAIRJURY_LIVE_MODEL.

PAIRJURY_LIVE_PROVIDER names a preset, and PAIRJURY_LIVE_KEY holds any key.
"""

import json
import os
from types import SimpleNamespace

import pytest

from tests.annotate.services.runs.support import configure
from tests.support import load

URL = os.environ.get("PAIRJURY_LIVE_URL")


@pytest.mark.skipif(not URL, reason="PAIRJURY_LIVE_URL is not set")
def test_a_real_judge_is_run_and_audited(study, cli):
    load(
        study,
        [
            {"prompt": f"What is {n} + 7?", "model": model, "response": f"It is {n + 7 + error}."}
            for n in range(20)
            for model, error in (("zqone", n % 2), ("zqtwo", 1 - n % 2))
        ],
    )
    settings = {
        "provider": os.environ.get("PAIRJURY_LIVE_PROVIDER", "llama.cpp"),
        "model": os.environ["PAIRJURY_LIVE_MODEL"],
        "concurrency": 1,
    } | ({"api_key_env": "PAIRJURY_LIVE_KEY"} if "PAIRJURY_LIVE_KEY" in os.environ else {})
    configure(study, SimpleNamespace(url=URL), "live", **settings)
    cli("judge", "--study", study.folder)
    judgments = study.judgments()
    decisive = judgments["winner"][judgments["winner"].isin(["a", "b"])]
    assert len(judgments) == 40
    assert len(decisive) >= 20
    audit = json.loads(cli("audit", "--study", study.folder, "--json").out)
    [rate] = [
        row
        for row in audit["estimates"]
        if (row["measure"], row["rater"]) == ("first_slot_rate", "live")
    ]
    [finding] = [
        row for row in audit["findings"] if (row["question"], row["judge"]) == ("position", "live")
    ]
    print(finding["sentence"], judgments["winner"].fillna(judgments["failure"]).value_counts())
    assert rate["estimate"] == pytest.approx((decisive == "a").mean(), abs=0.1)
    assert finding["finding"] == "confirmed" or 0.1 < rate["estimate"] < 0.9
