"""Whatever people and leads do, in whatever order, the queue keeps its promises."""

import shutil
import tempfile
import time
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from annotate import Study
from annotate.study.labelling import review
from annotate.study.storage.database import run
from tests.support import Person, fill

PLANNED = 2
anyone = st.integers(0, 2)
verdicts = st.sampled_from(["a", "b", "tie"])


class Queue(RuleBasedStateMachine):
    """Beside the study it keeps its own record, of what the browsers were told was saved."""

    def __init__(self, template):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.study = Study.open(shutil.copytree(template, self.folder.name, dirs_exist_ok=True))
        self.people = [Person(self.study, f"p{n}") for n in range(3)]
        self.leads = [Person(self.study, f"l{n}", lead=True, desk="adjudicate") for n in range(2)]
        self.sent, self.excluded, self.discarded = [], set(), set()

    def teardown(self):
        self.study.database.engine.dispose()
        self.folder.cleanup()

    def rows(self, sql, **values):
        with self.study.database.read() as db:
            return run(db, sql, **values).all()

    def pair(self, assignment):
        return self.rows("SELECT pair_id FROM assignment WHERE id = :id", id=assignment)[0][0]

    def send(self, person, entry):
        assert person.send(entry)["refused"] == []
        self.sent.append((person, entry))

    @rule(who=anyone)
    def lease(self, who):
        self.people[who].send()

    @rule(who=anyone, choice=verdicts | st.just("skip"))
    def submit_or_skip(self, who, choice):
        """From the hand as their browser last saw it, which may have expired or been taken."""
        person = self.people[who]
        if hand := getattr(person, "hand", None) or person.send()["hand"]:
            self.send(person, person.entry(hand[0], choice, note="why"))

    @rule(place=st.integers(0, 50), choice=verdicts | st.none())
    def change_or_resend(self, place, choice):
        if self.sent:
            person, entry = self.sent[place % len(self.sent)]
            self.send(person, person.entry(entry["assignment"], choice) if choice else entry)

    @rule(who=anyone)
    def expire(self, who):
        with self.study.database.write() as db:
            sql = "UPDATE assignment SET expires = 0 WHERE expires > 0 AND person_id = :id"
            run(db, sql, id=self.people[who].member.id)

    @rule(who=anyone)
    def exclude_or_reinstate(self, who):
        self.excluded ^= {person := self.people[who]}
        ruling = "exclude" if person in self.excluded else "keep"
        review.overrule(self.study, person.name, ruling, "why")

    @rule(who=st.integers(0, 1), choice=verdicts | st.sampled_from(["discard", None]))
    def adjudicate(self, who, choice):
        review.review(self.study)
        lead = self.leads[who]
        if (hand := lead.send()["hand"]) and choice:
            steps = (True,) if choice == "discard" else (False, True)
            entries = [lead.entry(hand[0], choice, note="why", final=final) for final in steps]
            assert lead.send(*entries)["refused"] == []
            self.discarded |= {self.pair(hand[0])} if choice == "discard" else set()

    @invariant()
    def every_saved_label_is_there_once_and_the_last_stands(self):
        labels = {entry["key"]: entry for _, entry in self.sent if entry["choice"] != "skip"}
        stored = self.rows(
            "SELECT assignment_id, winner FROM label WHERE purpose = 'sample' ORDER BY id"
        )
        assert stored == [(entry["assignment"], entry["choice"]) for entry in labels.values()]

    @invariant()
    def a_pair_wants_what_it_lacks_and_is_leased_no_more_often(self):
        counted = {
            (self.pair(entry["assignment"]), person.name)
            for person, entry in self.sent
            if entry["choice"] != "skip" and person not in self.excluded
        }
        have = Counter(pair for pair, _ in counted)
        live = self.rows("SELECT * FROM assignment WHERE expires > :now", now=time.time())
        leased = Counter((lease.pair_id, lease.purpose) for lease in live)
        for pair, wanted in self.rows("SELECT id, wanted FROM pair"):
            assert wanted == (0 if pair in self.discarded else max(0, PLANNED - have[pair]))
            assert leased[pair, "sample"] <= wanted
            assert leased[pair, "adjudication"] <= 1
        barred = {person.member.id for person in self.excluded}
        assert not [lease for lease in live if lease.answered or lease.person_id in barred]


def test_the_queue_keeps_its_invariants(study):
    fill(study, 1, labels_per_pair=PLANNED).database.engine.dispose()
    # The queue's own coin tosses make runs differ, so a failure is reported as found, unshrunk.
    run_state_machine_as_test(
        lambda: Queue(study.folder),
        settings=settings(max_examples=6, stateful_step_count=25, phases=["generate"]),
    )
