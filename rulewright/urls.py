from django.contrib import admin
from django.urls import include, path, re_path
from rest_framework.routers import SimpleRouter

from access.rest.views import no_such_route
from approvals.api.views import ApprovalViewSet
from decisions.api import analysis, drafts, publishing, rulesets, submissions, versions
from optimizer.api.views import JobViewSet
from rights.api import RightsViewSet
from rights.erasure.api import ErasureViewSet
from rulewright import views
from toolbox.api_docs import api as descriptions
from toolbox.records_api import RecordViewSet
from toolbox.selection import api as selection
from toolbox.toolsets.api import ToolsetChangeViewSet, ToolsetViewSet

# The routes that people and scripts call. The agents' endpoints are in toolbox/endpoints.py.
router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("rulesets", rulesets.RuleSetViewSet, "api-ruleset")
router.register("rulesets", drafts.DraftViewSet, "api-draft")
router.register("rulesets", drafts.ConditionsViewSet, "api-conditions")
router.register("rulesets", publishing.PublishViewSet, "api-publish")
router.register("rulesets", submissions.SubmissionViewSet, "api-submission")
router.register("rulesets", submissions.SubmissionReviewViewSet, "api-submission-review")
router.register("rulesets", versions.VersionViewSet, "api-version")
router.register("rulesets", analysis.AnalysisViewSet, "api-analysis")
router.register("rulesets", analysis.ReplayViewSet, "api-replay")
router.register("records", RecordViewSet, "api-record")
router.register("records", RightsViewSet, "api-rights")
router.register("", ErasureViewSet, "api-erasure")
router.register("approvals", ApprovalViewSet, "api-approval")
router.register("jobs", JobViewSet, "api-job")
router.register("toolsets", ToolsetViewSet, "api-toolset")
router.register("toolsets", ToolsetChangeViewSet, "api-toolset-change")
router.register("toolsets", selection.SelectViewSet, "api-select")
router.register("toolsets", selection.CorrectionViewSet, "api-correction")
router.register("toolsets", selection.SelectionReportViewSet, "api-selection-report")
api = [
    *router.urls,
    path("openapi.json", descriptions.OpenApiView.as_view(), name="openapi"),
    path("tools/openapi.json", descriptions.ToolsOpenApiView.as_view(), name="tools-openapi"),
    path("tools", descriptions.ToolDefinitionsView.as_view()),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("api/v1/", include(api)),
    re_path(r"^api/", no_such_route),
    path("", include("rights.views")),
    path("", include("rights.erasure.views")),
    path("", include("toolbox.urls")),
    path("", include("optimizer.urls")),
    path("", include("decisions.urls")),
    path("", include("approvals.urls")),
    path("", include("access.urls")),
    # One way to sign in: the admin's own form would be a second to guard.
    path("admin/login/", views.home),
    # And one way to change a password, which the audit log hears of.
    path("admin/password_change/", views.home),
    path("admin/", admin.site.urls),
]

handler404 = views.not_found
handler500 = views.failed
