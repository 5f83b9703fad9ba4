from django.urls import path

from decisions.api import analysis, drafts, publishing, rulesets, submissions, versions
from decisions.records import api as records

urlpatterns = [
    path("rulesets", rulesets.RuleSetListView.as_view()),
    path("rulesets/<slug:slug>", rulesets.DeleteView.as_view()),
    path("rulesets/<slug:slug>/rename", rulesets.RenameView.as_view()),
    path("rulesets/<slug:slug>/draft", drafts.DraftView.as_view()),
    path("rulesets/<slug:slug>/draft/preview", drafts.PreviewView.as_view()),
    path("rulesets/<slug:slug>/draft/holds", rulesets.HoldsView.as_view()),
    path("rulesets/<slug:slug>/draft/guarantees", rulesets.GuaranteesView.as_view()),
    path("rulesets/<slug:slug>/publish", publishing.PublishView.as_view()),
    path("rulesets/<slug:slug>/rollback", publishing.RollbackView.as_view()),
    path("rulesets/<slug:slug>/retire", publishing.RetireView.as_view()),
    path("rulesets/<slug:slug>/two-people", publishing.TwoPeopleView.as_view()),
    path("rulesets/<slug:slug>/submissions", submissions.SubmissionListView.as_view()),
    path("rulesets/<slug:slug>/submissions/<uuid:id>", submissions.SubmissionView.as_view()),
    path("rulesets/<slug:slug>/submissions/<uuid:id>/publish", submissions.PublishSubmissionView.as_view()),
    path("rulesets/<slug:slug>/submissions/<uuid:id>/send-back", submissions.SendBackView.as_view()),
    path("rulesets/<slug:slug>/submissions/<uuid:id>/withdraw", submissions.WithdrawView.as_view()),
    path("rulesets/<slug:slug>/versions", versions.VersionListView.as_view()),
    path("rulesets/<slug:slug>/versions/<int:number>", versions.VersionView.as_view()),
    path("rulesets/<slug:slug>/comparison", versions.ComparisonView.as_view()),
    path("rulesets/<slug:slug>/draft/findings", analysis.FindingsView.as_view()),
    path("rulesets/<slug:slug>/draft/replay", analysis.StartReplayView.as_view()),
    path("rulesets/<slug:slug>/replays/<uuid:id>", analysis.ReplayView.as_view()),
    path("rulesets/<slug:slug>/impact", analysis.ImpactView.as_view()),
    path("records", records.RecordListView.as_view()),
]
