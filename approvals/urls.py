from django.urls import include, path

from approvals.views import amend, bulk, detail, inbox

urlpatterns = [
    path("approvals/", inbox.inbox, {"waiting": True}, name="inbox"),
    path("approvals/all/", inbox.inbox, {"waiting": False}, name="approvals"),
    path("approvals/several/", bulk.vote_on_several, name="vote-on-several"),
    path("approvals/<uuid:id>/", detail.detail, name="approval"),
    path("approvals/<uuid:id>/amend/", amend.amend, name="amend"),
    path("notifications/", include("approvals.outbox.views")),
]
