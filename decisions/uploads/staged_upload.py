"""A file, and what it would make of a rule set's draft. The preview shows it, and an upload saves it."""

import msgspec
from msgspec.structs import replace

import dmn
from access.models import Account
from access.refusals import Conflict, Invalid, Refusal
from decisions.actions.drafts import with_draft
from decisions.files import File, refusing
from decisions.models import RuleSet
from decisions.uploads import carry_over, exports
from decisions.uploads.merger import Merger, is_same_sheet, with_stated_ids
from decisions.uploads.models import Export, UploadedExport, UploadedSheet
from dmn.compare import Comparison, compare
from dmn.document import all_ids
from dmn.editing import origin_in_xml, with_ids_of
from dmn.formats import sheets
from dmn.formats.sheets import Layout, Reading, Unanswered
from dmn.jsontext import pointer

MAX_QUESTIONS = 100
_UNMARKED = (
    "This file does not say from which version of this rule set it came, so it cannot be merged. "
    "It replaces the draft, and undoes what anyone has changed since it was downloaded."
)


class StagedUpload:
    """`draft` is the new draft, or None while there are `errors` or open `questions`.

    With `merge`, what the draft has gained since the file was exported or last uploaded stays. With `recall`, `layout`
    is completed by the choices of the last upload. `zone` overrides every other time zone.
    """

    def __init__(
        self,
        file: File,
        ruleset: RuleSet | None,
        layout: Layout | None = None,
        *,
        actor: Account,
        merge: bool = True,
        recall: bool = True,
        zone: str = "",
    ) -> None:
        self.file, self.actor = file, actor
        # Read once, so that the revision is that of the content.
        self.ruleset = ruleset and with_draft(ruleset)
        self.before = dmn.decode(self.ruleset.draft) if self.ruleset else None
        self.last_sheet = UploadedSheet.objects.filter(ruleset=ruleset).first() if ruleset else None
        self.given = self.layout = layout or Layout()
        self.reading = self._read(recall=recall)
        self.errors, self.notes = list(self.reading.errors), list(self.reading.assumptions)
        self.questions, self.answered = list(self.reading.questions), list(self.reading.answered)
        # The file's own model, and the export that it came from: later uploads are merged against these.
        self.content: dmn.Definitions | None = None
        self.export: Export | None = None
        # Whether the file lacks changes that the draft has, so that merging and replacing differ.
        self.merges = False
        self.draft = self._draft(self.reading.definitions, merge=merge) if self.reading.definitions else None
        if self.draft and zone:
            self.draft = replace(self.draft, zone=zone)
        # A file may spell out a default, which would count as an edit.
        self.draft = self.before if self.draft == self.before else self.draft

    @property
    def is_foreign_sheet(self) -> bool:
        """Whether it is a sheet that Rulewright did not write."""
        return sheets.is_sheet(self.file.name) and not self.reading.own

    @property
    def recalled(self) -> bool:
        return self.layout != self.given

    @property
    def assumptions(self) -> list[str]:
        return ["The choices of the last upload are used again."] * self.recalled + self.notes

    @property
    def comparison(self) -> Comparison | None:
        return compare(self.before, self.draft) if self.draft else None

    def checked(self) -> dmn.Definitions:
        """The new draft. Raises the refusal that says why there is none."""
        if self.draft:
            return self.draft
        if self.errors:
            hint = ["The choices of the last upload were used. Send a layout to change them."] * self.recalled
            raise Invalid.at("", self.errors[0].code, " ".join([*map(str, self.errors[:5]), *hint]))
        shown = self.questions[:MAX_QUESTIONS]
        errors = [{"pointer": f"/layout/answers{pointer(one.id)}", "detail": str(one)} for one in shown]
        kind: type[Refusal] = Invalid if self.reading.questions else Conflict
        raise kind("question", str(Unanswered(shown)), errors=errors, questions=shown)

    def _read(self, *, recall: bool) -> Reading:
        file = self.file
        with refusing():
            if not sheets.is_sheet(file.name):
                if self.given.tables:
                    raise Invalid.at("/layout", "bad_layout", "A layout's `tables` are only for a spreadsheet.")
                model = dmn.read(file.content, file.name, beside=file.beside)
                return Reading([], model, origin=origin_in_xml(file.content))
            cells = sheets.read_sheets(file.content, file.name)
            if not (recall and self.last_sheet):
                return sheets.interpret(cells, self.given)
            choices = msgspec.json.decode(self.last_sheet.choices, type=sheets.SavedChoices)
            self.layout, reading = sheets.recall(choices, cells, self.given)
            return reading

    def _draft(self, model: dmn.Definitions, *, merge: bool) -> dmn.Definitions | None:
        self.content = model
        if not (self.ruleset and self.before):
            return model
        merger = Merger(self.before, self.given.answers)
        if self.is_foreign_sheet:
            draft = self._from_sheet(model, merger, merge=merge)
        elif origin := exports.find_origin(self.ruleset, self.reading.origin, model, self.before):
            self.export = origin.export
            draft = carry_over.with_settings(self.before, model)
            draft = self._from_export(model, origin, merger) if merge else draft
        else:
            draft = carry_over.with_settings(self.before, carry_over.with_units(self.before, model))
            if self.reading.own and compare(self.before, draft):
                self.notes.append(_UNMARKED)
        questionnaire = merger.questionnaire
        self.errors += questionnaire.errors
        self.questions += questionnaire.having(answer=False)
        self.answered += questionnaire.having(answer=True)
        self.merges = bool(merger.kept or questionnaire.asked)
        self.notes += [merger.kept] if merger.kept and not self.questions else []
        return None if self.questions else draft

    def _from_export(self, model: dmn.Definitions, origin: exports.Origin, merger: Merger) -> dmn.Definitions:
        last = UploadedExport.objects.filter(export=origin.export, account=self.actor).first()
        draft = merger.export(model, origin, exports.restored(last.content, model, merger.draft) if last else None)
        # The next upload of this file is measured against what it said this time, holds and all.
        self.content = with_ids_of(draft, carry_over.with_settings(origin.base or draft, model))
        return draft

    def _from_sheet(self, sheet: dmn.Definitions, merger: Merger, *, merge: bool) -> dmn.Definitions:
        before, draft = merger.draft, None
        if merge and self.last_sheet and self.last_sheet.content:
            last = dmn.decode(self.last_sheet.content)
            aligned = with_ids_of(last, sheet, taken=all_ids(before), lasting=False)
            if is_same_sheet(last, aligned) and is_same_sheet(last, before):
                draft = merger.sheet(aligned, last)
        if draft is None:
            aligned = with_ids_of(before, sheet, lasting=False)
            draft = carry_over.with_settings(before, carry_over.with_descriptions(before, aligned))
        if any(column.role == "id" for table in self.reading.tables for column in table.columns):
            draft, aligned = (with_stated_ids(side, aligned, sheet) for side in (draft, aligned))
        self.content = aligned
        return draft
