from django.urls import include, path

from toolbox.views import connect, docs, toolsets, verdicts

urlpatterns = [
    path("docs/", docs.docs, name="api-docs"),
    path("docs/token/<int:id>", docs.trial_token, name="trial-token"),
    path("rulesets/<slug:slug>/connect/", connect.page, name="connect"),
    path("toolsets/", toolsets.index, name="toolsets"),
    path("new-toolset/", toolsets.new, name="new-toolset"),
    path("toolsets/<slug:slug>/", toolsets.detail, name="toolset"),
    path("toolsets/<slug:slug>/import/", toolsets.import_tools, name="import-tools"),
    path("toolsets/<slug:slug>/new-tool/", toolsets.new_tool, name="new-tool"),
    path("toolsets/<slug:slug>/tools/<slug:name>/", toolsets.tool, name="tool"),
    path("toolsets/<slug:slug>/tools/<slug:name>/remove", toolsets.remove_tool, name="remove-tool"),
    path("toolsets/<slug:slug>/try/", verdicts.trial, name="try-call"),
    path("toolsets/<slug:slug>/calls/", verdicts.index, name="verdicts"),
    path("", include("toolbox.selection.views")),
    path("verdicts/<uuid:id>/", verdicts.detail, name="verdict"),
]
