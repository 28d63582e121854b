"""No sequence of operations puts in force what its reviewers did not see, or what too few of them approved.

Each seeded walk does things at random to a real workspace, and keeps its own account of who read and signed what.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from planner_core import Flow, Plan, Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.flows import Definition
from planner_core.plan import Policy
from tests.shop import SHOP, changed
from tests.team import configure

NAME = ["refund", "Refund", " REFUND "]
PEOPLE = {
    "ann": ["ann", "Ann", "ann ", "Ａnn"],
    "bob": ["bob", "BOB", "b\u200bob"],
    "cy": ["cy", " Cy"],
    "dee": ["dee", "Dee\t"],
    "eve": ["eve"],
}
NOTES = [f"n = note(value={value})" for value in (1, 2, 900)]
MAILS = [f'm = send_email(to="{to}@example.com")' for to in "ab"]
CATALOGS = {"write": SHOP, "irreversible": changed("id: note\n    effect: write", "id: note\n    effect: irreversible")}
LIMIT = Policy(name="Limit", capability="note", rule="value <= 500")


def content(definition):
    return {name: getattr(definition, name) for name in Definition.model_fields}


@dataclass
class Walk:
    workspace: Workspace
    random: Random
    done: Counter
    note_effect: str = "write"
    limited: bool = False
    counts: dict = field(default_factory=lambda: {"write": 1, "irreversible": 1})
    screens: dict = field(default_factory=dict)
    """What each person last read."""
    first: Definition | None = None
    """The first revision since the last version, which is what someone who names no hash has read."""
    waiting: tuple | None = None
    """The plan that can be approved, with the world that it was submitted in."""
    authors: set = field(default_factory=set)
    approvals: list = field(default_factory=list)
    versions: dict = field(default_factory=dict)
    revoked: set = field(default_factory=set)
    live: int | None = None

    def someone(self, among=PEOPLE):
        person = self.random.choice(sorted(among))
        return person, self.random.choice(PEOPLE[person])

    @property
    def name(self):
        return self.random.choice(NAME)

    def world(self, text):
        return (self.note_effect, self.limited) if text in NOTES else ("irreversible", False)

    def needed(self, text):
        return max(self.counts["write"], self.counts[self.world(text)[0]])

    def submit(self):
        (person, by), text = self.someone(["ann", "ann", "bob"]), self.random.choice(NOTES + MAILS)
        triggers = self.random.choice([["Do it"], ["Do it", "Do that"]])
        review = self.workspace.submit(Plan.parse(text), self.name, by=by, triggers=triggers)
        self.first, self.waiting, self.approvals = self.first or review.definition, (text, self.world(text)), []
        self.authors.add(person)

    def read(self):
        self.screens[self.someone()[0]] = self.workspace.review(self.name).definition

    def approve(self):
        (person, by), how = self.someone(), self.random.choice(["fresh", "fresh", "fresh", "remembered", "no hash"])
        if how == "fresh":
            self.screens[person] = self.workspace.review(self.name).definition
        read = self.first if how == "no hash" else self.screens.get(person, self.first)
        revision = read.revision[: self.random.choice([12, 64])] if read and how != "no hash" else None
        result = self.workspace.approve(self.name, by=by, revision=revision)
        assert self.waiting
        self.approvals.append((person, content(read)))
        if isinstance(result, Flow):
            self.frozen(result)

    def frozen(self, flow):
        text, world = self.waiting
        signers = {person for person, read in self.approvals if read == content(flow)} - self.authors
        assert len(signers) >= max(self.needed(text), len(flow.approvals))
        assert (flow.lines, flow.version, world) == ((text,), len(self.versions) + 1, self.world(text))
        assert not (self.limited and "900" in text)
        self.versions[flow.version], self.live = (flow.document, text, world, len(signers)), flow.version
        self.first, self.waiting, self.authors, self.approvals = None, None, set(), []
        self.done[f"signed by {min(len(signers), 2)}"] += 1

    def close(self):
        act = self.random.choice([self.workspace.withdraw, self.workspace.reject, self.workspace.request_changes])
        act(self.name, by=self.someone()[1], comment="No.", revision=self.workspace.review(self.name).revision)
        self.waiting, self.approvals = None, []

    def comment(self):
        self.workspace.comment(self.name, "Hm.", by=self.someone()[1], step="1")

    def rollback(self):
        to = self.random.choice([None, *self.versions])
        self.live = self.workspace.rollback(self.name, by=self.someone()[1], to=to).version
        _, text, world, signers = self.versions[self.live]
        assert self.live not in self.revoked and world == self.world(text) and signers >= self.needed(text)

    def revoke(self):
        version = self.random.choice([None, *self.versions])
        self.workspace.revoke(self.name + f"@{version}" * bool(version), by=self.someone()[1])
        self.revoked.add(version or self.live)
        self.live = None if self.live in self.revoked else self.live

    def change_catalog(self):
        (self.note_effect,) = CATALOGS.keys() - {self.note_effect}
        self.workspace.import_catalog(CATALOGS[self.note_effect])

    def change_policies(self):
        self.limited = not self.limited
        if self.limited:
            self.workspace.add_policies([LIMIT], by="root")
        else:
            self.workspace.remove_policy(LIMIT.name, by="root")

    def change_counts(self):
        self.counts = {"write": self.random.choice([1, 1, 2]), "irreversible": self.random.choice([1, 2, 2, 3])}
        configure(self.workspace, "".join(f"approvers.{effect} = {count}\n" for effect, count in self.counts.items()))

    def step(self):
        weights = {
            "submit": 4 if self.waiting else 12,
            "approve": 14 if self.waiting else 3,
            "read": 2,
            "rollback": 10 if self.versions else 1,
        }
        weights["change_catalog"] = weights["change_policies"] = 3 if self.waiting else 1
        names = [*weights, "close", "comment", "revoke", "change_counts"]
        (name,) = self.random.choices(names, [weights.get(name, 1) for name in names])
        self.done[f"{name} tried"] += 1
        with suppress(RefusedError, InputError):
            getattr(self, name)()
            self.done[name] += 1
            live = [self.versions[self.live][0]] if self.live else []
            assert [flow.document for flow in self.workspace.flows()] == live


def test_only_what_enough_reviewers_saw_is_ever_live(tmp_path):
    done = Counter()
    for seed in range(4):
        walk = Walk(Workspace(tmp_path / str(seed)), Random(seed), done)
        walk.change_counts()
        walk.change_catalog()
        for _ in range(130):
            walk.step()
        history = walk.workspace.history("refund")
        assert [flow.document for flow in history.versions] == [frozen[0] for frozen in walk.versions.values()]
        assert (history.live and history.live.version, set(history.revoked)) == (walk.live, walk.revoked)
    assert min(done[what] for what in ("signed by 1", "signed by 2", "rollback", "revoke", "close", "comment")) >= 3, (
        done
    )
    assert done["approve tried"] - done["approve"] > 50
