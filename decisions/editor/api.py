"""The calls that the editor's page makes. Only `save` changes anything."""

from datetime import timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.middleware.csrf import get_token
from django.utils import timezone
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

import dmn
from access.api.threads import giving_way
from access.authorization import Permission
from access.refusals import Invalid, NotFound
from access.rest.policies import SessionAuthentication
from access.rest.serializers import QueryParameter, QuerySerializer
from access.rest.views import AuthenticatedRequest
from decisions.actions import drafts
from decisions.api.rulesets import BaseRuleSetViewSet
from decisions.compiled import draft_model
from decisions.editor import reports, saving, trials
from decisions.editor.findings import findings
from decisions.editor.saving import Document
from decisions.models import RuleSet
from decisions.records import counts
from dmn import editing, feel, plain
from dmn.analysis import sort_rules
from dmn.document import Decimals, Each, Table, UnitName
from dmn.editing import ParsedText, TypedText, Vocabulary, parse_texts
from dmn.formats.sheets import Question, read_block
from dmn.measures import Measure

_MOST_NOTES = 3


class ToFeelRequest(msgspec.Struct):
    items: list[TypedText]
    names: list[str]
    # Saves the page a second call before it can show the texts.
    parse: bool = False


class FeelTexts(msgspec.Struct, omit_defaults=True):
    texts: list[str]
    parsed: dict[str, ParsedText] = {}


class ParseRequest(msgspec.Struct):
    texts: list[str]
    names: list[str]


class HeadingsRequest(msgspec.Struct):
    texts: list[str]
    vocabulary: Vocabulary


class PreviewRequest(msgspec.Struct):
    item: TypedText
    subject: str
    names: list[str]


class SentenceRequest(msgspec.Struct):
    table: Table
    name: str
    names: list[str]
    # By column id.
    measures: dict[str, tuple[UnitName, Decimals | None]] = {}


class RenameRequest(msgspec.Struct):
    document: Document
    id: str
    name: str
    column: str | None = None


class RepeatRequest(msgspec.Struct):
    document: Document
    id: str
    each: Each | None
    facts: list[str] = []
    new_list: bool = False


class SortRequest(msgspec.Struct):
    table: Table
    column: str | None
    descending: bool


class CsrfToken(msgspec.Struct):
    csrf: str


class Sentence(msgspec.Struct):
    sentence: str


class Rewritten(msgspec.Struct):
    document: Document


class Block(msgspec.Struct):
    """`merged` has the row and column, from 0, of each further cell of a merged range, and then those of its first."""

    cells: list[list[str]]
    merged: list[tuple[int, int, int, int]] = []
    answers: dict[str, str] = {}


class PastedTable(msgspec.Struct, omit_defaults=True):
    questions: list[Question]
    document: Document = msgspec.Raw()
    notes: list[str] = []


class KnownDraftQuery(QuerySerializer):
    revision = QueryParameter(default="0")
    digest = QueryParameter(default=None)

    def validate_revision(self, text: str) -> int:
        return int(text) if text.isdecimal() and len(text) < 10 else 0


class EditorViewSet(BaseRuleSetViewSet):
    """Calls from the signed-in page. They are no part of the public API."""

    authentication_classes = [SessionAuthentication]
    required_permissions = {"GET": Permission.READ_RULES, "POST": Permission.READ_RULES}
    query_serializers = {"draft": KnownDraftQuery}
    max_bytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    schema = None

    ruleset: RuleSet

    @classmethod
    def as_view(cls, *args: Any, **initkwargs: Any) -> Any:
        """Like a page, it sends a visitor to sign in."""
        view: Any = super().as_view(*args, **initkwargs)
        view.login_required, view.permission = True, Permission.READ_RULES
        return view

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.ruleset = self.get_object()
        if request.headers.get("X-Ruleset-Id", str(self.ruleset.pk)) != str(self.ruleset.pk):
            raise NotFound("no_ruleset", "This rule set has been deleted, and another has its address.")

    def decode[T](self, shape: type[T]) -> T:
        """The body. It holds parts of the document, whose one definition is a Struct, so no serializer reads it."""
        try:
            return msgspec.json.decode(self.request.body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Invalid("bad_request", f"The request cannot be read: {error}.") from None

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(Invalid(exc.code, str(exc)) if isinstance(exc, dmn.Error) else exc)

    @action(["get"], detail=False, required_permissions={"GET": Permission.READ_RULES, "POST": Permission.EDIT_RULES})
    def draft(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(saving.changes_since(self.ruleset, **self.validated_query))

    @draft.mapping.post
    def save(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(saving.save(self.ruleset, self.decode(saving.SaveRequest), actor=request.user))

    @action(["get"], detail=False)
    def token(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(CsrfToken(get_token(request._request)))

    @action(["get"], detail=False)
    @giving_way()
    def report(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(reports.report(drafts.with_draft(self.ruleset)))

    @action(["get"], detail=False)
    @giving_way()
    def findings(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(findings(drafts.with_draft(self.ruleset)))

    @action(["get"], detail=False)
    def fired(self, request: AuthenticatedRequest, slug: str) -> Response:
        """How often each rule of the draft has fired."""
        counted = counts.window(self.ruleset, timezone.now() - timedelta(days=counts.FIRED_DAYS))
        return Response(counts.fired(counted, dmn.decode(self.ruleset.draft), request.user))

    @action(["post"], detail=False, url_path="try")
    @giving_way()
    def trial(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(trials.run(draft_model(self.ruleset), self.decode(trials.TrialRequest)))

    @action(["post"], detail=False, url_path="feel")
    def to_feel(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(ToFeelRequest)
        names = feel.Names(body.names)
        texts = [item.stored(names) for item in body.items]
        return Response(FeelTexts(texts, parse_texts(texts, names) if body.parse else {}))

    @action(["post"], detail=False)
    @giving_way()
    def parse(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(ParseRequest)
        return Response(parse_texts(body.texts, feel.Names(body.names)))

    @action(["post"], detail=False)
    def headings(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(HeadingsRequest)
        return Response([body.vocabulary.read(text) for text in body.texts])

    @action(["post"], detail=False)
    def preview(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(PreviewRequest)
        return Response(body.item.preview(body.subject, feel.Names(body.names)))

    @action(["post"], detail=False)
    def sentence(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(SentenceRequest)
        if len(body.table.rules) != 1:
            raise Invalid("bad_request", "Send a table with one rule.")
        names, measures = feel.Names(body.names), {id: Measure(*one) for id, one in body.measures.items()}
        return Response(Sentence(plain.say_rule(body.table, body.table.rules[0], body.name, names, measures)))

    @action(["post"], detail=False)
    def sort(self, request: AuthenticatedRequest, slug: str) -> Response:
        """The order that sorting would give a table."""
        body = self.decode(SortRequest)
        return Response(sort_rules(body.table, body.column, descending=body.descending)._asdict())

    @action(["post"], detail=False)
    def rename(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Renames in the document that is sent."""
        body = self.decode(RenameRequest)
        definitions = dmn.decode(bytes(body.document))
        if body.column is None:
            renamed = editing.rename(definitions, body.id, body.name)
        else:
            entry = dmn.Model(definitions).entry
            renamed = editing.rename_output(definitions, body.id, body.column, body.name, entry=entry)
        return Response(Rewritten(msgspec.Raw(dmn.encode(renamed))))

    @action(["post"], detail=False)
    def repeat(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Makes a table of the document that is sent run for each item of a list."""
        body = self.decode(RepeatRequest)
        definitions = dmn.decode(bytes(body.document))
        changed = editing.repeat(definitions, body.id, body.each, facts=body.facts, new_list=body.new_list)
        return Response(Rewritten(msgspec.Raw(dmn.encode(changed))))

    @action(["post"], detail=False)
    def block(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Reads cells as an upload of them would be read. The document waits for open questions."""
        block = self.decode(Block)
        reading = read_block(block.cells, block.merged, block.answers)
        questions = [*reading.questions, *(one for one in reading.answered if not one.choices)]
        if reading.questions and not reading.errors:
            return Response(PastedTable(questions))
        model = reading.model()
        if len(model.decisions) != 1:
            raise Invalid("bad_sheet", "The cells hold several tables. Paste one at a time, or upload the file.")
        return Response(PastedTable(questions, msgspec.Raw(dmn.encode(model)), reading.assumptions[:_MOST_NOTES]))
