from django.urls import path

from decisions.proving import views

urlpatterns = [
    path("rulesets/<slug:slug>/replay/<slug:digest>", views.replay, name="replay"),
    path("rulesets/<slug:slug>/replays/<uuid:id>/", views.cases, name="replay-cases"),
    path("records/<uuid:id>/why-not", views.why_not, name="why-not"),
]
