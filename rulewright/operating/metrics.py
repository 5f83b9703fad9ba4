"""Prometheus metrics. Requests are counted by each process; all else is read from the database when it is asked for."""

import os
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from approvals.models import Approval, ApprovalRequirement, Status
from approvals.outbox.models import Delivery
from audit.sealing import unsealed
from decisions.models import Record
from optimizer.models import Job
from optimizer.models import Status as JobStatus

_requests = Histogram(
    "rulewright_request_seconds",
    "Requests, and how long they took.",
    ["route", "status"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
    registry=None,
)
_series = cache(_requests.labels)


def observe(route: str, status: int, seconds: float) -> None:
    _series(route, status).observe(seconds)


def _age(moment: datetime | None) -> float:
    return (timezone.now() - moment).total_seconds() if moment else 0


class _Backlog(Collector):
    def collect(self) -> Iterator[Metric]:
        waiting = GaugeMetricFamily("rulewright_approvals_waiting", "Pending approvals.", labels=["queue"])
        oldest = GaugeMetricFamily("rulewright_approvals_oldest_seconds", "The longest wait.", labels=["queue"])
        unmet = ApprovalRequirement.objects.filter(approval__in=Approval.objects.in_state(Status.PENDING)).order_by()
        rows = unmet.values_list("queue__name").annotate(Count("approval", distinct=True), Min("approval__created_at"))
        for queue, (count, since) in ({"default": (0, None)} | {name: rest for name, *rest in rows}).items():
            waiting.add_metric([queue], count)
            oldest.add_metric([queue], _age(since))
        yield from (waiting, oldest)

        work: dict[str, tuple[str, QuerySet[Any], str]] = {
            "jobs_queued": ("Jobs that wait for a solver", Job.objects.filter(status=JobStatus.QUEUED), "created_at"),
            "jobs_running": ("Jobs being solved", Job.objects.filter(status=JobStatus.RUNNING), "started_at"),
            "deliveries_pending": ("Unsent messages", Delivery.objects.filter(status="pending"), "created_at"),
            "records_unsealed": ("Records not yet in the audit chain", unsealed(Record), "at"),
        }
        for name, (meaning, found, column) in work.items():
            totals, metric = found.aggregate(count=Count("pk"), since=Min(column)), f"rulewright_{name}"
            yield GaugeMetricFamily(metric, f"{meaning}.", totals["count"])
            yield GaugeMetricFamily(f"{metric}_oldest_seconds", "The age of the oldest.", _age(totals["since"]))


def exposition() -> bytes:
    registry = CollectorRegistry(auto_describe=False)
    # `serve` sets this, so that any of its web processes can speak for all of them.
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
    registry.register(_Backlog())
    return generate_latest(registry)
