from django.urls import URLPattern, URLResolver, include, path
from rest_framework.routers import SimpleRouter

from decisions.editor import views as editor
from decisions.editor.api import EditorViewSet
from decisions.proving import views as proving
from decisions.views import imports, publishing, records, rulesets, versions

editor_calls = SimpleRouter(trailing_slash=False, use_regex_path=False)
editor_calls.register("editor", EditorViewSet, "editor")

one_ruleset: list[URLPattern | URLResolver] = [
    path("", editor.page, name="editor"),
    *editor_calls.urls,
    path("files/", rulesets.draft_files, name="files"),
    path("files/import", imports.confirm, name="import-draft"),
    path("files/draft", rulesets.download_draft, name="download-draft"),
    path("calls/", records.activity, name="activity"),
    path("replay/<slug:digest>", proving.replay, name="replay"),
    path("replays/<uuid:id>/", proving.cases, name="replay-cases"),
    path("settings/", rulesets.settings, name="ruleset-settings"),
    path("settings/delete", rulesets.delete, name="delete-ruleset"),
    path("publish/", publishing.publish, name="publish"),
    path("submissions/<uuid:id>/", publishing.review, name="submission"),
    path("versions/<int:number>/rollback/", publishing.roll_back, name="rollback"),
    path("versions/<int:number>/to-draft", versions.copy_to_draft, name="copy-to-draft"),
    path("versions/compare/", versions.comparison, name="compare"),
    path("versions/two-people", versions.two_people, name="two-people"),
    path("versions/retire", versions.retire, name="retire"),
    path("versions/", versions.history, name="versions"),
    path("versions/<int:number>/file", versions.download, name="download-version"),
]

urlpatterns = [
    path("rulesets/", rulesets.index, name="rulesets"),
    path("new-ruleset/", rulesets.new, name="new-ruleset"),
    path("new-ruleset/import", imports.confirm, name="import-new"),
    path("rulesets/<slug:slug>/", include(one_ruleset)),
    path("records/", records.index, name="records"),
    path("records/export", records.download, name="download-records"),
    path("records/<uuid:id>/", records.detail, name="record"),
    path("records/<uuid:id>/why-not", proving.why_not, name="why-not"),
    path("records/<uuid:id>/to-case", records.make_case, name="record-to-case"),
]
