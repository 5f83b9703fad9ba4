"""The calls that the editor's page makes. Saving and pasting have files of their own."""

from datetime import timedelta
from typing import Annotated, Any

import msgspec
from django.conf import settings
from django.middleware.csrf import get_token
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

import dmn
from access.api.threads import giving_way
from access.authorization import Permission
from access.refusals import Invalid, NotFound
from access.rest.policies import SessionAuthentication
from access.rest.views import AuthenticatedRequest
from decisions.actions import drafts
from decisions.api.rulesets import RuleSetView
from decisions.compiled import draft_model
from decisions.editor import reports, trials
from decisions.models import RuleSet
from decisions.proving.editor import findings
from decisions.records import counts
from dmn import editing, feel, plain
from dmn.analysis import sort_rules
from dmn.document import Decimals, Each, Table, UnitName
from dmn.editing import ParsedText, TypedText, Vocabulary, parse_texts
from dmn.measures import Measure

# JSON that is passed on as it is. The title names its type in the page.
type Document = Annotated[msgspec.Raw, msgspec.Meta(title="Definitions")]


class EditorView(RuleSetView):
    """A call from the signed-in page. It is no part of the public API."""

    authentication_classes = [SessionAuthentication]
    required_permissions = {"GET": Permission.READ_RULES, "POST": Permission.READ_RULES}
    max_bytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    schema = None

    ruleset: RuleSet

    @classmethod
    def as_view(cls, **initkwargs: Any) -> Any:
        """Like a page, it sends a visitor to sign in."""
        view: Any = super().as_view(**initkwargs)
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


class CsrfTokenView(EditorView):
    def get(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(CsrfToken(get_token(request._request)))


class ReportView(EditorView):
    @giving_way()
    def get(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(reports.report(drafts.with_draft(self.ruleset)))


class FindingsView(EditorView):
    @giving_way()
    def get(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(findings(drafts.with_draft(self.ruleset)))


class FiredView(EditorView):
    def get(self, request: AuthenticatedRequest, slug: str) -> Response:
        """How often each rule of the draft has fired."""
        counted = counts.window(self.ruleset, timezone.now() - timedelta(days=counts.FIRED_DAYS))
        return Response(counts.fired(counted, dmn.decode(self.ruleset.draft), request.user))


class TrialView(EditorView):
    @giving_way()
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(trials.run(draft_model(self.ruleset), self.decode(trials.TrialRequest)))


class ToFeelView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(ToFeelRequest)
        names = feel.Names(body.names)
        texts = [item.stored(names) for item in body.items]
        return Response(FeelTexts(texts, parse_texts(texts, names) if body.parse else {}))


class ParseView(EditorView):
    @giving_way()
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(ParseRequest)
        return Response(parse_texts(body.texts, feel.Names(body.names)))


class HeadingsView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(HeadingsRequest)
        return Response([body.vocabulary.read(text) for text in body.texts])


class PreviewView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(PreviewRequest)
        return Response(body.item.preview(body.subject, feel.Names(body.names)))


class SentenceView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        body = self.decode(SentenceRequest)
        if len(body.table.rules) != 1:
            raise Invalid("bad_request", "Send a table with one rule.")
        names, measures = feel.Names(body.names), {id: Measure(*one) for id, one in body.measures.items()}
        return Response(Sentence(plain.say_rule(body.table, body.table.rules[0], body.name, names, measures)))


class SortView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """The order that sorting would give a table."""
        body = self.decode(SortRequest)
        return Response(sort_rules(body.table, body.column, descending=body.descending)._asdict())


class RenameView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Renames in the document that is sent, and saves nothing."""
        body = self.decode(RenameRequest)
        definitions = dmn.decode(bytes(body.document))
        if body.column is None:
            renamed = editing.rename(definitions, body.id, body.name)
        else:
            entry = dmn.Model(definitions).entry
            renamed = editing.rename_output(definitions, body.id, body.column, body.name, entry=entry)
        return Response(Rewritten(msgspec.Raw(dmn.encode(renamed))))


class RepeatView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Makes a table of the document that is sent run for each item of a list, and saves nothing."""
        body = self.decode(RepeatRequest)
        changed = editing.repeat(
            dmn.decode(bytes(body.document)), body.id, body.each, facts=body.facts, new_list=body.new_list
        )
        return Response(Rewritten(msgspec.Raw(dmn.encode(changed))))
