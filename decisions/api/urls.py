from django.urls import path

from decisions.api import calls, rulesets

urlpatterns = [
    path("rulesets", rulesets.ListView.as_view()),
    path("rulesets/<slug:slug>/draft", rulesets.DraftView.as_view()),
    path("rulesets/<slug:slug>/draft/holds", rulesets.HoldsView.as_view()),
    path("rulesets/<slug:slug>/draft/guarantees", rulesets.GuaranteesView.as_view()),
    path("rulesets/<slug:slug>/publish", rulesets.PublishView.as_view()),
    path("decisions/<slug:slug>/batch", calls.BatchView.as_view()),
    path("records/<uuid:id>", calls.RecordView.as_view()),
]
