from django.urls import include, path

from toolbox import records_api
from toolbox.api_docs import api as descriptions
from toolbox.toolsets import api as toolsets

urlpatterns = [
    path("openapi.json", descriptions.OpenApiView.as_view(), name="openapi"),
    path("tools/openapi.json", descriptions.ToolsOpenApiView.as_view(), name="tools-openapi"),
    path("tools", descriptions.ToolDefinitionsView.as_view()),
    path("toolsets", toolsets.ToolsetListView.as_view()),
    path("toolsets/<slug:slug>", toolsets.ToolsetDetailView.as_view()),
    path("toolsets/<slug:slug>/import", toolsets.ImportView.as_view()),
    path("toolsets/<slug:slug>/rename", toolsets.RenameView.as_view()),
    path("toolsets/<slug:slug>/changes/<uuid:id>/approve", toolsets.ApproveChangeView.as_view()),
    path("toolsets/<slug:slug>/changes/<uuid:id>/reject", toolsets.RejectChangeView.as_view()),
    path("", include("toolbox.selection.api")),
    path("records/<uuid:id>", records_api.RecordView.as_view()),
]
