"""The Celery application. A message only wakes a worker: what there is to do stands in the database."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")

app = Celery("rulewright", task_cls="rulewright.broker:ThrottledTask")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# For every thread, not only the one that made it.
app.set_default()
