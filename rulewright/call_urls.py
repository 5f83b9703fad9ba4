"""The agents' calls that DRF serves."""

from django.urls import path

from decisions.api.calls import BatchView
from decisions.proving.api import MissingView
from toolbox.guard.api import GuardView

urlpatterns = [
    path("decisions/<slug:slug>/missing", MissingView.as_view()),
    path("decisions/<slug:slug>/batch", BatchView.as_view()),
    path("toolsets/<slug:slug>/guard", GuardView.as_view()),
]
