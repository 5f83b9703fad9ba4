from django.urls import path

from toolbox.api_docs import views as docs
from toolbox.guard import views as verdicts
from toolbox.selection import views as selection
from toolbox.toolsets.views import changes, tools, toolsets

urlpatterns = [
    path("docs/", docs.docs, name="api-docs"),
    path("docs/token/<int:id>", docs.trial_token, name="trial-token"),
    path("rulesets/<slug:slug>/connect/", docs.connect, name="connect"),
    path("toolsets/", toolsets.index, name="toolsets"),
    path("new-toolset/", toolsets.new, name="new-toolset"),
    path("toolsets/<slug:slug>/", tools.index, name="toolset"),
    path("toolsets/<slug:slug>/import/", toolsets.import_tools, name="import-tools"),
    path("toolsets/<slug:slug>/new-tool/", tools.new, name="new-tool"),
    path("toolsets/<slug:slug>/tools/<slug:name>/", tools.detail, name="tool"),
    path("toolsets/<slug:slug>/tools/<slug:name>/remove", tools.remove, name="remove-tool"),
    path("toolsets/<slug:slug>/settings/", toolsets.settings, name="toolset-settings"),
    path("toolsets/<slug:slug>/delete", toolsets.delete, name="delete-toolset"),
    path("toolsets/<slug:slug>/changes/<uuid:id>/", changes.detail, name="pending-change"),
    path("toolsets/<slug:slug>/try/", verdicts.trial, name="try-call"),
    path("toolsets/<slug:slug>/calls/", verdicts.index, name="verdicts"),
    path("toolsets/<slug:slug>/selection/", selection.picks, name="selection"),
    path("toolsets/<slug:slug>/selection/readiness", selection.readiness, name="selection-readiness"),
    path("toolsets/<slug:slug>/selection/learned/", selection.corrections, name="selection-corrections"),
    path("toolsets/<slug:slug>/selection/teach", selection.teach, name="selection-teach"),
    path("toolsets/<slug:slug>/selection/report/", selection.report, name="selection-report"),
    path("selection/", selection.backend, name="selection-backend"),
    path("verdicts/", verdicts.index, name="all-verdicts"),
    path("verdicts/<uuid:id>/", verdicts.detail, name="verdict"),
]
