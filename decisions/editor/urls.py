from django.urls import path

from decisions.editor import repeating, saving, sheets, views

urlpatterns = [
    path("", views.page, name="editor"),
    path("editor/token", views.token),
    path("editor/draft", saving.draft),
    path("editor/report", views.report),
    path("editor/try", views.try_it),
    path("editor/feel", views.to_feel),
    path("editor/preview", views.preview),
    path("editor/sentence", views.sentence),
    path("editor/rename", views.rename),
    path("editor/repeat", repeating.repeat_table),
    path("editor/block", sheets.block),
    path("editor/unit", sheets.unit),
]
