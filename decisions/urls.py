from django.urls import URLPattern, URLResolver, include, path

from decisions.views import records, rulesets, versions

one_ruleset: list[URLPattern | URLResolver] = [
    path("", include("decisions.editor.urls")),
    path("files/", rulesets.draft_files, name="files"),
    path("files/draft", rulesets.download_draft, name="download-draft"),
    path("publish/", versions.publish, name="publish"),
    path("versions/", versions.history, name="versions"),
    path("versions/<int:number>/file", versions.download, name="download-version"),
]

urlpatterns = [
    path("rulesets/", rulesets.index, name="rulesets"),
    path("new-ruleset/", rulesets.new, name="new-ruleset"),
    path("rulesets/<slug:slug>/", include(one_ruleset)),
    path("records/", records.index, name="records"),
    path("records/<uuid:id>/", records.detail, name="record"),
]
