"""Which steps of a plan each clause of a request asks for, whoever wrote the plan."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from planner_core.language import Expression, Literal, Step, Template, walk
from planner_core.plan import Plan
from planner_core.reading.clauses import Clause
from planner_core.reading.english import acts, is_noun, split_words, terms
from planner_core.reading.idioms import is_vague, may_look, only_looks, tells
from planner_core.reading.reader import MOST_TASKS, Reading
from planner_core.reading.restrictions import Action, is_about_another
from planner_core.reading.tokens import NUMERIC
from planner_core.reading.units import amounts, equivalents, unit_of

if TYPE_CHECKING:
    from planner_core.reading.index import Index, Query, Taught

_LEAST = 0.3
"""The plan is itself evidence, so a step is matched on less likeness than it would take to choose it."""
_MOST_STEPS = 80


class Trace:
    def __init__(self, reading: Reading, plan: Plan, index: Index, taught: Taught | None = None) -> None:
        self.reading, self.plan, self.index, self._taught = reading, plan, index, taught or {}
        self._steps = [step for step in plan.steps if step.capability in index.profiles][:_MOST_STEPS]
        excluded = [clause for clause in reading.clauses if clause.kind == "excluded"]
        self._queries = {c: index.query(reading, c) for c in (*reading.tasks[:MOST_TASKS], *excluded[:10])}
        index.meanings.vectors([text for query in self._queries.values() for text in query.texts])
        self.action = cache(self._action)
        self._likeness = {
            (clause, step.id): self._like(clause, step) for clause in self._queries for step in self._steps
        }

    @cached_property
    def asked(self) -> dict[Clause, list[Step]]:
        """The steps that carry out each instruction, its main step first. The likest pairs are matched first."""
        tasks = [clause for clause in self._queries if clause.may_ask]
        pairs = sorted(((c, s) for c in tasks for s in self._steps), key=lambda pair: -self._rank(*pair))
        found: dict[Clause, list[Step]] = {}
        taken: set[str] = set()
        for clause, step in pairs:
            likeness = self._likeness[clause, step.id]
            if clause not in found and step.id not in taken and likeness >= _LEAST + self._doubt(clause, step):
                found[clause] = [step]
                taken.add(step.id)
        for clause, step in pairs:
            if clause not in found and step.id not in taken and self._is_left_for(clause, step):
                found[clause] = [step]
                taken.add(step.id)
        for clause, step in pairs:
            if step.id not in taken and clause in found and self._is_more_of(clause, step, found[clause][0]):
                found[clause].append(step)
                taken.add(step.id)
        for clause, step in pairs:
            if clause not in found and step.id in taken and self._only_describes(clause, step):
                found[clause] = [step]
        return found

    @cached_property
    def forbidden(self) -> dict[Clause, list[Step]]:
        """The steps that do what each prohibition names."""
        queries = {clause: query for clause, query in self._queries.items() if clause.kind == "excluded"}
        found = {}
        for clause, matches in zip(queries, self.index.search(list(queries.values())), strict=True):
            ids = self.index.forbids(matches)
            steps = (step for step in self._steps if step.capability in ids)
            found[clause] = [
                step
                for step in steps
                if not is_about_another(self.reading, clause, self.action(step))
                # "Email finance. Do not email the customer" is about two messages.
                if clause.provisos
                or not (self.action(step).profile.message and any(step in s for s in self.asked.values()))
            ]
        return found

    def _action(self, step: Step) -> Action:
        steps = [step, *(other for other in self.suppliers(step) if other.capability in self.index.profiles)]
        words = [
            word for each in steps for value in constants(each) for word in (str(value).lower(), *terms(str(value)))
        ]
        words += (
            word for each in steps for ref in each.refs for word in terms(" ".join(map(str, (ref.name, *ref.path))))
        )
        words += (word for each in steps[1:] for word in self.index.profiles[each.capability].wording.name)
        return Action(self.index.profiles[step.capability], step.inputs, tuple(words))

    def wordings(self) -> list[tuple[str, str]]:
        """Each capability with the words that asked for it, for a plan that is known to be right."""
        pairs = [(steps[0], clause) for clause, steps in self.asked.items()]
        used = [other for steps in self.asked.values() for step in steps for other in (step, *self.suppliers(step))]
        clauses = [clause for clause in self._queries if clause.kind == "instruction" and clause not in self.asked]
        steps = [step for step in self._steps if step not in used and not any(step.id in s.reads for s in self._steps)]
        # What is left on both sides is the wording that the catalog does not know, which is most worth learning.
        pairs += zip(steps, clauses, strict=True) if len(steps) == len(clauses) else ()
        return [(step.capability, self._queries[clause].plain) for step, clause in pairs]

    def repeats(self, clause: Clause, step: Step) -> bool:
        """Whether "for each" is carried out: by a loop, or by a step that takes a whole list or the word itself."""
        takes = self.index.profiles[step.capability].capability.takes
        whole = any(takes.at([name]).type == "array" for name, _ in step.bindings)
        held = tuple(word for value in constants(step) for word in terms(str(value)))
        named = self.index.meanings.best(self.reading.terms(clause.each or ()), held) >= 0.7
        return whole or named or any(other.loop for other in self._steps)

    def is_stated(self, value: object) -> bool:
        """Whether the request holds a value, in any unit, case or spacing. True, false, null and 0 always pass."""
        reading = self.reading
        if not value or value is True:
            return True
        if not isinstance(value, str):
            return any(value in equivalents(reading, at) for at in range(len(reading.tokens)))
        if "".join(split_words(value)) in self._written or any(token.value == value for token in reading.tokens):
            return True
        said = reading.terms(range(len(reading.tokens)))[:200]
        is_words = not any(character.isdigit() or character == "@" for character in value)
        return is_words and self.index.meanings.overlap(terms(value)[:8], said) >= 0.7

    @cached_property
    def _written(self) -> str:
        return "".join(word for token in self.reading.tokens for word in split_words(token.text))

    def suppliers(self, step: Step) -> list[Step]:
        """The steps that it takes values from, directly or not."""
        found = {step.id: step}
        waiting = [step]
        while waiting:
            fresh = [self.plan.by_id[id] for id in waiting.pop().reads if id in self.plan.by_id and id not in found]
            found.update((other.id, other) for other in fresh)
            waiting += fresh
        return list(found.values())[1:]

    def holds(self, steps: list[Step], at: int) -> bool:
        """Whether these steps hold the value at a token."""
        token, values = self.reading.tokens[at], [value for step in steps for value in constants(step)]
        numbers, texts = equivalents(self.reading, at), {str(token.value).casefold(), token.word}
        return any(
            any(re.search(rf"(?<![\d.]){re.escape(text)}(?!\d)", value.casefold()) for text in texts)
            if isinstance(value, str)
            else value in numbers and not isinstance(value, bool)
            for value in values
        )

    def misreads(self, step: Step, at: int) -> bool:
        """Whether an input holds the number at a token in the wrong unit: $20 as 20 cents."""
        for slot in self.index.profiles[step.capability].inputs:
            given = step.inputs.get(slot.label)
            if isinstance(given, Literal) and not isinstance(given.value, bool | str) and unit_of(slot):
                own = amounts(self.reading, at, slot)
                if own and given.value not in own and given.value in equivalents(self.reading, at):
                    others = (other for other in range(len(self.reading.tokens)) if other != at)
                    return not any(given.value in amounts(self.reading, other, slot) for other in others)
        return False

    def _like(self, clause: Clause, step: Step) -> float:
        query, profile = self._queries[clause], self.index.profiles[step.capability]
        match = self.index.best_match(query, profile, self._taught.get(profile.id, ()))
        signs = match.signs
        if signs["opposed"] or not match.possible:
            return 0
        if self._is_another_act(query, step, signs):
            return 0
        values = [at for at in clause.span if self.reading.tokens[at].is_value]
        held = any(self.holds([step], at) for at in values)
        chosen = [word for name, value in step.bindings if profile.takes_choice(name) for word in terms(_text(value))]
        named = self.index.meanings.best(tuple(chosen), query.terms) >= 0.75
        sends = profile.message is not None and (tells(query.verb) or "tell" in acts(query.verb))
        # A like verb is not enough: "cancel her card" is not carried out by cancelling an order.
        reached = self.index.meanings.overlap(query.terms, self.action(step).words)
        stray = bool(query.object) and max(signs["explained by all"], reached) < 0.3 and not (sends or held or named)
        act = max(signs["same verb"], signs["verb described"], signs["act said"])
        by_verb = 0.25 * signs["same verb"] * (not query.terms or reached >= 0.7) + 0.1 * (signs["same verb"] == 1)
        idle = (
            act < 0.4
            and not (sends or self._takes_from(clause, step))
            and profile.capability.effect in ("write", "irreversible")
        )
        return match.score + by_verb + 0.15 * held + 0.12 * named + 0.3 * sends - 0.25 * stray - 0.2 * idle

    def _is_another_act(self, query: Query, step: Step, signs: Mapping[str, float]) -> bool:
        """Whether a change only shares its thing with the clause, whose verb is that of another, or of none."""
        profile, meanings = self.index.profiles[step.capability], self.index.meanings
        if profile.capability.effect in ("read", "unknown") or profile.message:
            return False
        if max(signs["same verb"], signs["verb named"], signs["own verb found"]) >= 0.7:
            return False
        if (
            may_look(query.verb)
            and not is_vague(query.verb)
            and max(signs["name found"], signs["verb described"]) < 0.5
        ):
            return True
        others = (other for other in self.index.changes_to(profile.thing) if other is not profile)
        if not is_vague(query.verb) and any(meanings.nearest(query.verb, other.wording.verbs) == 1 for other in others):
            return not any(
                other.capability != step.capability and self._has_verb(other, query) for other in self._steps
            )
        known = profile.vocabulary + self.action(step).words
        is_strange = any(is_noun(word) and meanings.nearest(word, known) < 0.5 for word in query.object)
        return profile.capability.effect == "irreversible" and is_strange and len(step.bindings) < 2

    def _has_verb(self, step: Step, query: Query) -> bool:
        return self.index.meanings.nearest(query.verb, self.index.profiles[step.capability].wording.verbs) == 1

    def _takes_from(self, clause: Clause, step: Step) -> bool:
        """Whether a verb that says little comes with a value for more than the step's subject: "switch it to PD7"."""
        verb = self._queries[clause].verb
        subject = [slot.label for slot in self.index.profiles[step.capability].inputs[:1]]
        rest = replace(step, guard=None, bindings=tuple(pair for pair in step.bindings if pair[0] not in subject))
        chosen = tuple(word for _, value in rest.bindings for word in terms(_text(value)) if word.isalpha())
        named = self.index.meanings.best(chosen, self._queries[clause].terms) >= 0.75
        values = self.reading.values_in(clause.span)
        return (is_vague(verb) or not acts(verb)) and (named or any(self.holds([rest], at) for at in values))

    def _rank(self, clause: Clause, step: Step) -> float:
        tasks = self.reading.tasks
        apart = abs((tasks.index(clause) + 0.5) / len(tasks) - (self._steps.index(step) + 0.5) / len(self._steps))
        guarded_alike = bool(clause.provisos) == bool(step.guard)
        standing = 0.05 * guarded_alike - 0.15 * apart - 0.1 * bool(self._spellers[step.id] - {clause})
        return self._likeness[clause, step.id] - self._doubt(clause, step) + standing

    @cached_property
    def _spellers(self) -> dict[str, set[Clause]]:
        """For each step, the instruction that spells out its amount, if only one does."""
        tokens, found = self.reading.tokens, {}
        numbers = [(c, at) for c in self._queries if c.may_ask for at in c.span if tokens[at].sort in NUMERIC]
        for step in self._steps:
            homes = {clause for clause, at in numbers if self.holds([replace(step, guard=None)], at)}
            found[step.id] = homes if len(homes) == 1 else set()
        return found

    def _doubt(self, clause: Clause, step: Step) -> float:
        """How much more it takes to believe that a clause asks for a step."""
        looks = only_looks(self._queries[clause].verb)
        reads = self.index.profiles[step.capability].capability.effect == "read"
        only_feeds = reads and any(step.id in other.reads for other in self._steps)
        return (-0.1 * reads if looks else 0.06 * only_feeds) + 0.08 * (clause.kind == "possible") - self._slack

    @cached_property
    def _slack(self) -> float:
        """Word overlap alone scores a reworded instruction lower."""
        return 0.08 if self.index.meanings.encoder else 0.16

    def _is_left_for(self, clause: Clause, step: Step) -> bool:
        """Whether a step that nothing else asks for is what an instruction with no step means, in other words.

        It is, unless the instruction names another act, a thing that the step knows nothing of, or a likelier step.
        """
        query, profile, meanings = self._queries[clause], self.index.profiles[step.capability], self.index.meanings
        match, feeds = self.index.compare(query, profile), any(step.id in other.reads for other in self._steps)
        if self._is_another_act(query, step, match.signs):
            return False
        if not match.possible or not self.reading.must_be_covered(clause, self.reading.values_in(clause.span)):
            return False
        if not profile.changes:
            return may_look(query.verb) and (not feeds or self._likeness[clause, step.id] >= 0.1)
        if profile.message:
            return any(self.holds([step], at) for at in self.reading.values_in(clause.span)) and is_vague(query.verb)
        known = profile.vocabulary + self.action(step).words
        nouns = [word for word in query.object if is_noun(word) and meanings.nearest(word, known) < 0.4]
        if nouns and not all(map(self.index.knows, nouns)) and not self._takes_from(clause, step):
            return False
        if not (is_vague(query.verb) or self._takes_from(clause, step) or match.signs["act said"] >= 0.25):
            return False
        rivals = (
            m for m in self.index.search([query], 3)[0] if m.possible and m.profile.changes and not m.profile.message
        )
        return not any(m.profile.thing == profile.thing and m.score > match.score + 0.08 for m in rivals)

    def _is_more_of(self, clause: Clause, step: Step, main: Step) -> bool:
        """A second step for one clause: the same call for another value, or one that the clause names as well."""
        if step.capability == main.capability:
            own = set(constants(step)) - set(constants(main))
            return bool(own) and all(
                str(value).casefold() in self.reading.text.casefold()
                for value in own
                if isinstance(value, str) and " " not in value
            )
        linked = step in self.suppliers(main) or main in self.suppliers(step)
        product = self.index.profiles[step.capability].product
        if linked and self.index.meanings.best(product, self._queries[clause].terms) >= 0.75:
            return True
        return self._likeness[clause, step.id] >= (_LEAST if linked else 0.55)

    def _only_describes(self, clause: Clause, step: Step) -> bool:
        """Whether a clause says nothing that a step asked for elsewhere does not already do or hold."""
        query, profile, tokens = self._queries[clause], self.index.profiles[step.capability], self.reading.tokens
        if not all(self.holds([step], at) for at in clause.span if tokens[at].is_value):
            return False
        held = tuple(word for value in constants(step) for word in terms(str(value)))
        given = tuple(word for ref in step.refs for key in (ref.name, *ref.path) for word in terms(str(key)))
        words = (*query.terms, query.verb) if clause.form == "command" and not clause.head else query.terms
        choices = {term for slot in profile.inputs for choice in slot.shape.enum for term in terms(str(choice))}
        known = tuple(word for word in profile.vocabulary if word not in choices) + held + given
        if not query.terms and self.index.compare(query, profile).signs["same verb"] == 1 and not profile.message:
            return True  # "It is refundable if late. Refund it if so."
        if profile.capability.effect != "unknown" and not clause.head and query.verb not in ("", *profile.input_terms):
            return False  # Where effects are declared, each verb has a step of its own.
        has_content = bool(words) or any(tokens[at].is_value for at in clause.span)
        return has_content and all(self.index.meanings.nearest(word, known) >= 0.7 for word in words)


def constants(step: Step) -> Iterator[object]:
    """Every literal of a step, and the fixed parts of its texts."""
    for node in (node for expression in step.expressions for node in walk(expression)):
        yield from (node.value,) if isinstance(node, Literal) else node.texts if isinstance(node, Template) else ()


def _text(value: Expression) -> str:
    return str(value.value) if isinstance(value, Literal) else ""
