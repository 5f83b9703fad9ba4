from django.urls import include, path

from toolbox import records_api
from toolbox.api_docs import api as descriptions
from toolbox.toolsets import api as toolsets

urlpatterns = [
    path("openapi.json", descriptions.WholeView.as_view(), name="openapi"),
    path("tools/openapi.json", descriptions.ToolsView.as_view(), name="tools-openapi"),
    path("tools", descriptions.DefinitionsView.as_view()),
    path("toolsets", toolsets.ListView.as_view()),
    path("toolsets/<slug:slug>", toolsets.ToolsetView.as_view()),
    path("toolsets/<slug:slug>/import", toolsets.ImportView.as_view()),
    path("toolsets/<slug:slug>/rename", toolsets.RenameView.as_view()),
    path("toolsets/<slug:slug>/changes/<uuid:id>/approve", toolsets.ApproveView.as_view()),
    path("toolsets/<slug:slug>/changes/<uuid:id>/reject", toolsets.RejectView.as_view()),
    path("", include("toolbox.selection.api")),
    path("records/<uuid:id>", records_api.RecordView.as_view()),
]
