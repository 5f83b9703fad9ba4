from django.urls import path

from optimizer.views import jobs, new_job

urlpatterns = [
    path("jobs/", jobs.index, name="jobs"),
    path("jobs/new/", new_job.new, name="new-job"),
    path("jobs/<uuid:id>/", jobs.detail, name="job"),
    path("jobs/<uuid:id>/plan.csv", jobs.export, name="job-plan"),
    path("jobs/<uuid:id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<uuid:id>/collect/", jobs.redeem, name="collect-job"),
]
