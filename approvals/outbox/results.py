from dataclasses import dataclass
from datetime import timedelta

from approvals.outbox.models import Delivery


@dataclass(frozen=True)
class SendResult:
    """How one attempt went. By default it is to be tried again. `answer` goes in the log, so it holds no secret."""

    answer: str
    status: Delivery.Status = Delivery.Status.PENDING
    # How long the endpoint is to be left alone.
    pause: timedelta = timedelta(0)
    gone: bool = False
