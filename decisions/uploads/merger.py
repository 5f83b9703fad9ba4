"""Puts a file's changes on top of the draft's, and asks where that can be done in two ways."""

import hashlib
import re
from collections.abc import Mapping
from itertools import islice

from msgspec.structs import replace

import dmn
from decisions.uploads.carry_over import with_settings
from decisions.uploads.exports import Origin
from dmn import document as doc
from dmn.compare import Comparison, compare
from dmn.editing import MergeConflict, Side, UniqueNames, follow_renames, merge
from dmn.formats.sheets import Choice, Question, Questionnaire
from dmn.plain import shortened

# Its answer settles each clash that has none of its own.
ALL_CLASHES = "clashes"
_CHANGES_SHOWN = 5


class Merger:
    """One upload onto one draft. `kept` says in words which of the draft's changes the file lacks."""

    def __init__(self, draft: dmn.Definitions, answers: Mapping[str, str]) -> None:
        self.draft, self.questionnaire = draft, Questionnaire(answers)
        self.kept = ""

    def export(self, file: dmn.Definitions, origin: Origin, last: dmn.Definitions | None) -> dmn.Definitions:
        """`last` is what the same person made of the same export in their last upload."""
        if origin.base is None:
            text = "This file is of a draft that is too old to be merged, so it can only replace the draft."
            self._ask("too-old", "The whole file", text, [Choice(id="replace", label="Replace the draft with it")])
            return with_settings(self.draft, file)
        base, file = origin.base, with_settings(origin.base, file)
        if last:
            base, file = last, self._after_upload(base, last, file)
        merged = merge(base, file, self.draft, self._settle)
        if merged != file and (others := compare(file, merged)):
            self.kept = f"The file came from {origin.title}. Other changes in the draft stay: {others.summary}."
        return merged

    def _after_upload(self, base: dmn.Definitions, last: dmn.Definitions, file: dmn.Definitions) -> dmn.Definitions:
        """A file that lacks the last upload's changes has undone them, or else it is another copy of the export."""
        if _changes(base, last) & _changes(base, file):
            return file
        both = merge(base, file, last, _mine)
        undone = compare(*(merge(last, side, self.draft, _mine) for side in (both, file)))
        if not undone:
            return file
        choices = [
            Choice(id="keep", label="Keep them: this is another copy of the export"),
            Choice(id="undo", label="Undo them: I took them out of this file", rules=_in_words(undone)),
        ]
        text = "Your last upload came from the same export, and made changes that this file lacks. Should they stay?"
        return both if self._ask(_id("undone", undone), "Your last upload", text, choices) == "keep" else file

    def sheet(self, sheet: dmn.Definitions, last: dmn.Definitions) -> dmn.Definitions:
        """`last` is the model of the sheet's last upload, whose ids `sheet` bears."""
        renamed, _ = follow_renames(last, last, leader=self.draft)
        draft, unedited = self.draft, _with_rules_of(renamed, self.draft)
        edits = compare(unedited, draft)
        # The sheet may have been given the same edits.
        if edits and compare(merge(last, sheet, draft, _theirs), merge(last, sheet, unedited, _theirs)):
            choices = [
                Choice(id="keep", label="Keep them, beside the sheet's changes", rules=_in_words(edits)),
                Choice(id="undo", label="Use only the sheet's rules", rules=_in_words(compare(draft, unedited))),
            ]
            text = "Some rules were changed here since this sheet was last uploaded. Should those changes stay?"
            draft = draft if self._ask(_id("edits", edits), "The draft", text, choices) == "keep" else unedited
        # Which clashes there are depends on that answer.
        merged = merge(last, sheet, draft, _theirs if self.questionnaire.having(answer=False) else self._settle)
        if others := compare(with_settings(draft, sheet), merged):
            self.kept = f"What was set here since the sheet's last upload stays: {others.summary}."
        return merged

    def _ask(self, id: str, where: str, text: str, choices: list[Choice]) -> str:
        return self.questionnaire.ask(Question(id=id, where=where, text=text, choices=choices))

    def _settle(self, conflict: MergeConflict) -> Side:
        was = f" It was: {conflict.base}." if conflict.base else ""
        for_all = self.questionnaire.answers.get(ALL_CLASHES, "")
        question = Question(
            id=f"clash/{conflict.key}",
            where=conflict.place,
            text=f"Both the file and the draft have changed this.{was} Which is right?",
            choices=[
                Choice(id="draft", label=f"The draft's: {conflict.theirs}"),
                Choice(id="file", label=f"The file's: {conflict.mine}"),
            ],
            answer=for_all if for_all in ("draft", "file") else "",
        )
        return "mine" if self.questionnaire.ask(question) == "file" else "theirs"


def _changes(old: dmn.Definitions, new: dmn.Definitions) -> set[tuple[str, str, str]]:
    """Without the rules' numbers, which any new row shifts."""
    return {(re.sub(r"rule \d+", "", each.label), each.before, each.after) for each in compare(old, new).differences()}


def _mine(conflict: MergeConflict) -> Side:
    return "mine"


def _theirs(conflict: MergeConflict) -> Side:
    return "theirs"


def is_same_sheet(last: dmn.Definitions, model: dmn.Definitions) -> bool:
    """Whether some table of the last upload is still there with most of its columns. Both must bear the same ids."""
    now = {column.id for table in _tables(model).values() for column in table.columns}
    olds = _tables(last).values()
    return any(2 * sum(column.id in now for column in old.columns) > len(old.columns) for old in olds)


def with_stated_ids(merged: dmn.Definitions, aligned: dmn.Definitions, sheet: dmn.Definitions) -> dmn.Definitions:
    """Gives the rules back the ids that the sheet has for them. `aligned` is the sheet with the draft's ids."""
    rules = ([rule.id for table in _tables(side).values() for rule in table.rules] for side in (aligned, sheet))
    stated = dict(zip(*rules, strict=True))
    own = {*stated.values()}
    if all(old == new for old, new in stated.items()):
        return merged
    merged = dmn.decode(dmn.encode(merged))
    spare = UniqueNames(doc.all_ids(merged) | own)
    for table in _tables(merged).values():
        for rule in table.rules:
            rule.id = stated.get(rule.id) or (spare.numbered("R") if rule.id in own else rule.id)
    return merged


def _tables(model: dmn.Definitions) -> dict[str, doc.Table]:
    return {decision.id: table for decision, table in doc.decision_tables(model)}


def _with_rules_of(last: dmn.Definitions, draft: dmn.Definitions) -> dmn.Definitions:
    """The draft as it would be if nobody had touched the rules, or the choice of columns, that came from the sheet."""
    olds, decisions, dropped = _tables(last), [], set()
    for decision in draft.decisions:
        table, old = decision.logic, olds.pop(decision.id, None)
        if old and isinstance(table, doc.Table):
            columns = {column.id: column for column in table.columns}
            reasons = {rule.id: rule.reason for rule in table.rules}
            inputs, outputs = ([columns.pop(one.id, one) for one in side] for side in (old.inputs, old.outputs))
            rules = [replace(rule, reason=reasons.get(rule.id, rule.reason)) for rule in old.rules]
            dropped |= {column.expression for column in columns.values() if isinstance(column, doc.Input)}
            old = replace(table, inputs=inputs, outputs=outputs, rules=rules)
        decisions.append(replace(decision, logic=old) if old else decision)
    unedited = replace(draft, decisions=[*decisions, *(one for one in last.decisions if one.id in olds)], facts=[])
    # A fact goes with the column that was added for it, or callers would still have to send it.
    rest = dmn.encode(replace(unedited, cases=[], kept={})).decode() if dropped else ""
    unused = {name for name in dropped if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", rest)}
    return replace(unedited, facts=[fact for fact in draft.facts if fact.name not in unused])


def _id(kind: str, changes: Comparison) -> str:
    """It changes with the changes, so that an answer never covers one that its giver has not seen."""
    return f"{kind}/{hashlib.sha256(repr(list(changes.differences())).encode()).hexdigest()[:12]}"


def _in_words(changes: Comparison) -> list[str]:
    lines = [
        f"{each.label}: {' becomes '.join(shortened(text) for text in (each.before, each.after) if text)}"
        for each in islice(changes.differences(), _CHANGES_SHOWN)
    ]
    return [*lines, f"In all: {changes.summary}."] if len(lines) == _CHANGES_SHOWN else lines
