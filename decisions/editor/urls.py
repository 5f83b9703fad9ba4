from django.urls import path

from decisions.editor import api, pasting, saving, views

urlpatterns = [
    path("", views.page, name="editor"),
    path("editor/token", api.CsrfTokenView.as_view()),
    path("editor/draft", saving.DraftView.as_view()),
    path("editor/report", api.ReportView.as_view()),
    path("editor/findings", api.FindingsView.as_view()),
    path("editor/fired", api.FiredView.as_view()),
    path("editor/try", api.TrialView.as_view()),
    path("editor/feel", api.ToFeelView.as_view()),
    path("editor/parse", api.ParseView.as_view()),
    path("editor/headings", api.HeadingsView.as_view()),
    path("editor/preview", api.PreviewView.as_view()),
    path("editor/sentence", api.SentenceView.as_view()),
    path("editor/sort", api.SortView.as_view()),
    path("editor/rename", api.RenameView.as_view()),
    path("editor/repeat", api.RepeatView.as_view()),
    path("editor/block", pasting.BlockView.as_view()),
]
