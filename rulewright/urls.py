from django.contrib import admin
from django.urls import include, path, re_path

from access.rest.views import no_such_route
from rulewright import views

api = [
    path("", include("decisions.api.urls")),
    path("", include("approvals.api.views")),
    path("", include("optimizer.api.views")),
    path("", include("toolbox.api_urls")),
    path("", include("rights.api")),
    path("", include("rights.erasure.api")),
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
