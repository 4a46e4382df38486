"""Whatever people and leads do, in whatever order, the queue keeps its promises."""

import itertools
import shutil
import tempfile
import time
from collections import Counter

import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from annotate import Study
from tests.support import FAMILIES, Person, fill, load, sql

PLANNED = 2
VOTES = ("sample", "tiebreak", "picked")
anyone = st.integers(0, 2)
verdicts = st.sampled_from(["a", "b", "tie"])


class Queue(RuleBasedStateMachine):
    """Beside the study it keeps its own record: what browsers were told was saved, and what the
    leads asked for."""

    def __init__(self, template):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.study = Study.open(shutil.copytree(template, self.folder.name, dirs_exist_ok=True))
        self.people = [Person(self.study, f"p{n}") for n in range(3)]
        self.leads = [Person(self.study, f"l{n}", lead=True, desk="adjudicate") for n in range(2)]
        self.sent, self.excluded, self.rulings, self.gold = [], set(), {}, set()
        self.asked, self.undone, self.drawn = {}, set(), 0
        self.note_requests()

    def teardown(self):
        self.study.close()
        self.folder.cleanup()

    def note_requests(self):
        for action, *request in sql(self.study, "SELECT action_id, pair_id, purpose FROM request"):
            self.asked.setdefault(action, set()).add(tuple(request))

    def dealt(self, assignment):
        query = "SELECT pair_id, purpose, swapped FROM assignment WHERE id = :id"
        return sql(self.study, query, id=assignment)[0]

    def send(self, person, entry):
        dealt = self.dealt(entry["assignment"])
        assert person.send(entry)["refused"] == []
        if entry not in [earlier for _, earlier, _ in self.sent]:
            self.sent.append((person, entry, dealt))

    def requested(self, purpose):
        standing = (pairs for action, pairs in self.asked.items() if action not in self.undone)
        return {pair for pairs in standing for pair, aim in pairs if aim == purpose}

    @rule(who=anyone)
    def lease(self, who):
        self.people[who].send()

    @rule(who=anyone, choices=st.lists(verdicts | st.just("skip"), min_size=1, max_size=3))
    def submit_or_skip(self, who, choices):
        """From the pairs as their browser last saw them, which may have expired or been taken."""
        person = self.people[who]
        for choice in choices:
            if held := getattr(person, "hand", None) or person.send()["hand"]:
                self.send(person, person.entry(held[0], choice, note="why"))

    @rule(place=st.integers(0, 50), choice=verdicts | st.none())
    def change_or_resend(self, place, choice):
        if self.sent:
            person, entry, _ = self.sent[place % len(self.sent)]
            self.send(person, person.entry(entry["assignment"], choice) if choice else entry)

    @rule(who=anyone)
    def expire(self, who):
        query = "UPDATE assignment SET expires = 0 WHERE expires > 0 AND person_id = :id"
        sql(self.study, query, id=self.people[who].member.id)

    @rule(who=anyone)
    def exclude_or_reinstate(self, who):
        self.excluded ^= {person := self.people[who]}
        self.study.overrule(person.name, "exclude" if person in self.excluded else "keep", "why")

    @rule(who=st.integers(0, 1), choice=verdicts | st.sampled_from(["discard", None]))
    def adjudicate(self, who, choice):
        self.study.review()
        lead = self.leads[who]
        if (held := lead.send()["hand"]) and choice and self.dealt(held[0])[0] not in self.gold:
            steps = (True,) if choice == "discard" else (False, True)
            entries = [lead.entry(held[0], choice, note="why", final=final) for final in steps]
            assert lead.send(*entries)["refused"] == []
            self.rulings[self.dealt(held[0])[0]] = choice

    @rule(pick=st.booleans())
    def ask_for_another_pair(self, pick):
        if pick:
            self.study.pick(1, labels_per_pair=PLANNED)
        elif len(self.requested("sample") | self.gold) < 6:
            self.study.sample(1, labels_per_pair=PLANNED)
        self.note_requests()

    @rule(place=st.integers(0, 50))
    def undo_or_restore_a_draw_or_pick(self, place):
        action = list(self.asked)[place % len(self.asked)]
        listed = self.study.undo()
        about_it = listed["summary"].str.contains(rf"^Undo \w+ {action} ") | (
            listed["id"] == action
        )
        self.study.undo(int(listed["id"][about_it].max()))
        self.undone ^= {action}

    @rule(place=st.integers(0, 50))
    def make_gold_or_retire(self, place):
        pairs = self.study.results().pairs
        if self.gold:
            self.study.retire(self.gold.pop())
        elif len(pairs):
            pair = pairs.index[place % len(pairs)]
            load(
                self.study,
                pairs.loc[[pair], ["prompt_id", "model_a", "model_b"]].assign(expected="a"),
            )
            self.gold.add(int(pair))

    @invariant()
    def every_saved_label_is_there_once(self):
        query = "SELECT assignment_id, winner FROM label WHERE person_id IN ({}) ORDER BY id"
        stored = sql(self.study, query.format(", ".join(str(p.member.id) for p in self.people)))
        labels = [entry for _, entry, _ in self.sent if entry["choice"] != "skip"]
        assert stored == [(entry["assignment"], entry["choice"]) for entry in labels]

    def wanted(self, pair):
        drawn = pair in self.requested("sample")
        if pair in self.gold or self.rulings.get(pair) == "discard":
            return None
        if not drawn and pair not in self.requested("picked"):
            return None
        votes = {purpose: {} for purpose in VOTES}
        for person, entry, (dealt, purpose, swapped) in self.sent:
            counts = entry["choice"] != "skip" and person not in self.excluded
            if dealt == pair and purpose in VOTES and counts:
                choice = {"a": "b", "b": "a"}.get(entry["choice"]) if swapped else None
                purpose = "sample" if purpose == "picked" and drawn else purpose
                votes[purpose][person.name] = choice or entry["choice"]
        purpose = "sample" if drawn else "picked"
        if (lacking := PLANNED - len(votes[purpose])) > 0:
            return purpose, lacking
        top = [count for _, count in Counter(votes[purpose].values()).most_common(2)]
        even = drawn and len(top) == 2 and top[0] == top[1]
        return (
            ("tiebreak", 1) if even and not votes["tiebreak"] and pair not in self.rulings else None
        )

    @invariant()
    def a_pair_wants_what_it_lacks_and_is_leased_no_more_often(self):
        demand = {
            p: tuple(rest)
            for p, *rest in sql(self.study, "SELECT pair_id, purpose, wanted FROM demand")
        }
        query = "SELECT pair_id, purpose, person_id, answered FROM assignment WHERE expires > :now"
        live = sql(self.study, query, now=time.time())
        leased = Counter((pair, purpose) for pair, purpose, *_ in live)
        for (pair,) in sql(self.study, "SELECT id FROM pair"):
            assert demand.get(pair) == self.wanted(pair)
            for purpose in VOTES:
                assert leased[pair, purpose] <= dict([demand.get(pair, ("", 0))]).get(purpose, 0)
            assert leased[pair, "adjudication"] <= 1
            assert pair in self.gold or not leased[pair, "gold"]
        barred = {person.member.id for person in self.excluded}
        assert not [lease for lease in live if lease[3] or lease[2] in barred]

    @invariant()
    def nobody_votes_twice_on_a_pair(self):
        votes = {(p.name, d[0], e["assignment"]) for p, e, d in self.sent if d[1] in VOTES}
        assert len({vote[:2] for vote in votes}) == len(votes)


def test_the_queue_keeps_its_invariants(study):
    orders = pd.DataFrame(itertools.permutations(FAMILIES, 2), columns=["model_a", "model_b"])
    flips = [orders.assign(prompt_id=f"zqid{p}", judge="j", winner="a") for p in range(2)]
    load(fill(study, 2, labels_per_pair=PLANNED, pairs=2), pd.concat(flips))
    study.configure(consensus={"tiebreak": True}, quality={"gold_rate": 1})
    study.close()
    # The queue's own coin tosses make runs differ, so a failure is reported as found, unshrunk.
    run_state_machine_as_test(
        lambda: Queue(study.folder),
        settings=settings(max_examples=3, stateful_step_count=30, phases=["generate"]),
    )
