"""The regions of facts whose outcome differs between two versions."""

from collections.abc import Generator, Hashable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import starmap
from textwrap import shorten

from msgspec.structs import replace

from dmn.analysis.deadline import Deadline, Inconclusive, inconclusive_on_crash
from dmn.analysis.impact.refusals import fact_notes, refused_calls
from dmn.analysis.impact.renames import RenamedVersion
from dmn.analysis.impact.versions import change_of, changed_rules, common_facts, suspect_regions
from dmn.analysis.nested.changes import NestedChanges
from dmn.analysis.nested.list_samples import ListSampler
from dmn.analysis.proofs.claims import AllOf, AnyOf, Claim, Condition, Differs, Fails, SentAs
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Change, Example, Impact, time_of
from dmn.analysis.search import Evaluation, Search, facts_read, read_known, why_cannot_run
from dmn.analysis.symbolic.axes import Axis, Box, is_exact
from dmn.analysis.symbolic.evaluator import SymbolicEvaluator
from dmn.analysis.symbolic.executor import Bindings, Branches, Leaf, SymbolicExecutor, follow
from dmn.analysis.symbolic.simplify import merged, unshifted
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import FAILED, Formula, Term, is_constant
from dmn.analysis.wording import as_condition, say_box
from dmn.facts.signature import FactSpec
from dmn.feel.messages import with_article
from dmn.limits import MAX_CHANGES
from dmn.model import Model

_MAX_PIECES = 50_000
_CAVEATS, _LONGEST_CAVEAT = 10, 400
# Whether a call fails in the old version, and whether in the new one.
type Failing = tuple[bool, bool]
_FAILS_NOW, _FAILED_BEFORE, _ANSWERED = (False, True), (True, False), (False, False)
_UNLIKE = {
    "time": "has a time zone",
    "date and time": "has a time zone",
    "time with a time zone": "has no time zone",
    "date and time with a time zone": "has no time zone",
}


def diff(old: Model, new: Model, *, seconds: float = 10) -> Impact:
    """Whose result or hold changes, and whose facts are not accepted any more."""
    if old.entry is None or new.entry is None:
        tops = [{part.source.name: part.id for part in one.parts if part.id in one.entry_choices} for one in (old, new)]
        if tops[0].keys() & tops[1].keys():
            return _each_top_decision(old, new, tops, Deadline(seconds))
    for name, model in (("old", old), ("new", new)):
        if reason := why_cannot_run(model):
            return Impact(changes=[], complete=False, notes=[f"The {name} version cannot run. {reason}"])
    changes: list[Change] = []
    caveats: list[str] = []
    notes: list[str] = []
    try:
        with inconclusive_on_crash():
            renamed = RenamedVersion(old, new)
            zones = [f"The time zone was {old.zone}, and is now {new.zone}."] if old.zone != new.zone else []
            notes = [*zones, *renamed.notes, *fact_notes(renamed.model, new)]
            with closing(_changes(renamed.model, new, Deadline(seconds), caveats)) as found:
                for change in found:
                    if len(changes) >= MAX_CHANGES:
                        raise Inconclusive(f"only the first {MAX_CHANGES:,} are listed")
                    changes.append(renamed.restored(change))
    except Inconclusive as cause:
        caveats.append(f"There may be more changes: {cause}.")
    brief = [shorten(caveat, _LONGEST_CAVEAT, placeholder=" …") for caveat in dict.fromkeys(caveats)]
    return Impact(changes=changes, complete=not caveats, notes=[*brief[:_CAVEATS], *notes])


def _changes(old: Model, new: Model, deadline: Deadline, caveats: list[str]) -> Generator[Change]:
    yield from refused_calls(old, new)
    space = Space([old, new], common_facts(old, new))
    nested = NestedChanges(old, new)
    with Prover(nested.rest, new, seconds=deadline.left) as prover:
        search = Search(space, deadline, prover, variants=ListSampler(new, space).variants)
        yield from nested.changes(search, lambda *tables: diff(*tables, seconds=deadline.left / 2), caveats)
        others = _Comparison(nested.rest, new, search, caveats).changes()
        yield from others if nested.rest is old else nested.against_the_old(others, caveats)


def _each_top_decision(old: Model, new: Model, tops: list[dict[str, str]], deadline: Deadline) -> Impact:
    """While it is open which decision answers a call, all that might are compared, by name."""
    changes, complete = list[Change](), True
    notes = [f"Only one version has the decision `{name}`." for name in sorted(tops[0].keys() ^ tops[1].keys())]
    for name in (name for name in tops[0] if name in tops[1]):
        if not deadline.left:
            notes.append("There may be more changes: the time ran out.")
            return Impact(changes=changes, complete=False, notes=notes)
        pair = (Model(replace(one.definitions, entry=ids[name])) for one, ids in zip((old, new), tops, strict=True))
        impact = diff(*pair, seconds=deadline.left)
        changes += [replace(one, decision=name, message=f"{name}: {one.message}") for one in impact.changes]
        notes += impact.notes
        complete &= impact.complete
    return Impact(changes=changes, complete=complete, notes=list(dict.fromkeys(notes)))


class _Comparison:
    def __init__(self, old: Model, new: Model, search: Search, caveats: list[str]) -> None:
        self.models, self.search, self.caveats = (old, new), search, caveats
        self.space, self.deadline = search.space, search.deadline
        self.executors = [SymbolicExecutor(model, self.space, self.deadline) for model in self.models]
        self._rules = changed_rules(old, new)
        self._shown: list[tuple[Box, Failing]] = []

    def changes(self) -> Iterator[Change]:
        if self._rules == []:
            return
        for before, after, boxes in self._suspects():
            for box in merged(boxes):
                found = self.search.find([box], partial(self._differs_in, box), partial(self._claim, box))
                if found.why_unknown:
                    where = self._where(box)
                    self.caveats.append(f"It is not proved that nothing changes for {where}. {found.why_unknown}")
                elif found.example is not None:
                    where = self._where(self._simplified(unshifted(box, self.space)))
                    change = change_of(self.models, where, found.example, (before, after))
                    self._shown.append((box, (change.error_before is not None, change.error_after is not None)))
                    yield change
        yield from self._beyond_the_boxes()

    def _beyond_the_boxes(self) -> Iterator[Change]:
        """The boxes hold every change for calls in which nothing fails. The prover is asked about the others."""
        old, new = self.models
        mixed = [term for term in self.space.mixed(facts_read(old) | facts_read(new)) if self.space.axis(term).family]
        usual = [self._sent(term, str(self.space.axis(term).family)) | self._sent(term, "null") for term in mixed]
        endings = [_FAILS_NOW, _FAILED_BEFORE, _ANSWERED]
        if any(executor.evaluator.terms for executor in self.executors):
            yield from self._some(AllOf(usual), _FAILS_NOW, "a calculation fails that did not before")
            yield from self._some(AllOf(usual), _FAILED_BEFORE, "a calculation works that failed before")
            if old.zone != new.zone:
                for change in self._some(AllOf(usual), _ANSWERED, "the time zone makes a difference"):
                    self.caveats.append("Where the time zone makes a difference is shown by one example only.")
                    endings.remove(_ANSWERED)
                    yield change
            else:
                yield from self._some(AllOf(usual), _ANSWERED, "a condition of a rule or a hold fails")
        for at, term in enumerate(mixed):
            family = str(self.space.axis(term).family)
            where = f"{term.text} {_UNLIKE.get(family, f'is not {with_article(family)}')}"
            for failing in endings:
                yield from self._some(AllOf([*usual[:at], ~usual[at]]), failing, where, exactly=True)

    def _some(self, among: Claim, failing: Failing, where: str, *, exactly: bool = False) -> Iterator[Change]:
        """One change for all these calls that end so, unless boxes hold them: `exactly` such boxes as end so too."""
        listed = (
            box for box, own in self._shown if own == failing or (not exactly and all(one.term.closed for one in box))
        )
        endings = (Fails(side=side) if fails else ~Fails(side=side) for side, fails in enumerate(failing))
        claim = AllOf([among, Differs(), *endings, *(~self._says(box) for box in listed)])
        found = self.search.prove(claim, partial(self._differs_in, {}))
        if found.why_unknown:
            if not any(caveat.endswith(found.why_unknown) for caveat in self.caveats):
                self.caveats.append(f"It is not proved that nothing else changes where {where}. {found.why_unknown}")
        elif found.example is not None:
            yield change_of(self.models, where, found.example, scope=", for facts like those of the example")

    def _sent(self, term: Term, family: str) -> Claim:
        known = any(fact.name == term.path[0] for fact in self.models[1].signature().facts)
        return SentAs(term.path, family, side=int(known))

    def _suspects(self) -> list[tuple[Leaf, Leaf, list[Box]]]:
        """The boxes where the outcomes are not sure to be the same, for each pair of outcomes."""
        groups: dict[Hashable, tuple[Leaf, Leaf, list[Box]]] = {}
        try:
            with self.deadline.shared(2):
                for count, (before, after) in enumerate(self._differing()):
                    if count == _MAX_PIECES:
                        raise Inconclusive("they are too many to list")
                    groups.setdefault((before.outcome, after.outcome), (before, after, []))[2].append(after.box)
        except Inconclusive as cause:
            self.caveats.append(f"There may be more changes: {cause}.")
        return list(groups.values())

    def _differing(self) -> Iterator[tuple[Leaf, Leaf]]:
        for region in suspect_regions(self._rules, self.space, self.deadline):
            for before in self._leaves(0, region):
                yield from ((before, after) for after in self._leaves(1, before.box) if before.outcome != after.outcome)

    def _leaves(self, side: int, box: Box) -> Iterator[Leaf]:
        facts = self.models[side].signature().facts
        defaults = [partial(self._default, fact) for fact in facts if fact.default is not None]
        for piece, known in follow(defaults, box, dict(self.space.terms)):
            yield from self.executors[side].leaves(piece, known)

    def _default(self, fact: FactSpec, box: Box, known: Bindings) -> Branches:
        axis = self.space.axis(known[fact.name])
        own = box.get(axis, axis.full)
        if own & axis.values:
            yield {**box, axis: own & axis.values}, known
        if own & axis.null:
            yield {**box, axis: axis.null}, {**known, fact.name: fact.default}

    def _differs_in(self, box: Box, example: Example) -> bool:
        before, after = (Evaluation.of(model, example) for model in self.models)
        return before.outcome != after.outcome and (is_exact(box) or self._computes_into(box, example))

    def _computes_into(self, box: Box, example: Example) -> bool:
        """Whether the example lies in the box on its computed axes, as far as FEEL can state them."""
        facts: Bindings = {}
        for model in self.models:
            facts |= read_known(model, example)
        names = self.models[1].hold_names.extended({name: one.feel_type for name, one in self.space.facts.items()})
        evaluator = SymbolicEvaluator(self.models[1], self.space, self.deadline, time_of(example) or datetime.now(UTC))
        computed = [(axis, mask) for axis, mask in box.items() if axis.is_formula]
        values = [evaluator.value(Formula.of(axis.term.text, names), facts) for axis, _ in computed]
        return all(
            mask == axis.full
            or (value is not FAILED and (not is_constant(value) or (axis.locate(value) or mask) & mask))
            for (axis, mask), value in zip(computed, values, strict=True)
        )

    def _says(self, box: Box) -> Claim:
        """Each condition goes to a version that has its facts."""
        names = [{fact.name for fact in model.signature().facts} for model in self.models]
        filled = {(fact.name,) for one in self.models for fact in one.signature().facts if fact.default is not None}
        as_sent = {axis: mask for axis, mask in box.items() if axis.term.path in filled and axis.full & axis.null}
        rest = {axis: mask for axis, mask in box.items() if axis not in as_sent}
        new = {axis: mask for axis, mask in rest.items() if axis.term.reads <= names[1]}
        old = {axis: mask for axis, mask in rest.items() if axis not in new and axis.term.reads <= names[0]}
        sent = starmap(self._as_sent, as_sent.items())
        return AllOf([Condition(as_condition(old)), Condition(as_condition(new), side=1), *sent])

    def _as_sent(self, axis: Axis, mask: int) -> Claim:
        """For a fact whose default has changed: the rules cannot tell that it was left out."""
        absent = self._sent(axis.term, "null")
        given = ~absent & Condition(as_condition({axis: mask & axis.values}), side=absent.side)
        return AnyOf([claim for claim, atoms in ((given, axis.values), (absent, axis.null)) if mask & atoms])

    def _claim(self, box: Box) -> Claim:
        return Differs() & self._says(box)

    def _simplified(self, box: Box) -> Box:
        """The same region, without the computed conditions that follow from the others."""
        for axis in [axis for axis, mask in box.items() if axis.is_formula and mask != axis.full]:
            others = {one: mask for one, mask in box.items() if one is not axis}
            for wider in (others, {**others, axis: box[axis] & axis.values}):
                if wider.get(axis, axis.full) not in (0, box[axis]):
                    apart = {**others, axis: wider.get(axis, axis.full) ^ box[axis]}
                    answer = self.search.prover.find(self._says(apart), seconds=self.deadline.left / 20, shown=False)
                    if answer.status == "none":
                        box = wider
                        break
        return box

    def _where(self, box: Box) -> str:
        order = {name: place for place, name in enumerate(self.space.facts)}
        axes = sorted(box, key=lambda axis: min((order[name] for name in axis.term.reads), default=0))
        return say_box({axis: box[axis] for axis in axes}) or "all facts"
