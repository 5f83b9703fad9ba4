"""Log lines, plain or as JSON, that never quote a caller's data."""

import logging
import traceback
from contextvars import ContextVar
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError, ProgrammingError

# These tell of the machine or of our code. Any other's message may quote a fact, so only its type is shown.
_SAFE = (OSError, OperationalError, InterfaceError, ProgrammingError, ImportError, NameError, AttributeError)
# So do the broker's, such as that of a certificate that is not trusted. Its messages hold only ids.
_SAFE_MODULES = ("kombu.exceptions", "redis.exceptions")


@dataclass(slots=True)
class RequestInfo:
    """The request that is being answered. `route` is its pattern, never its path."""

    id: str
    route: str = ""


current_request: ContextVar[RequestInfo | None] = ContextVar("current_request", default=None)


def _named(error: BaseException) -> str:
    is_safe = isinstance(error, _SAFE) or type(error).__module__ in _SAFE_MODULES
    return f"{type(error).__name__}: {error}" if is_safe else type(error).__name__


def _trace(error: BaseException) -> str:
    chain: list[BaseException] = [error]
    while (cause := chain[0].__cause__ or chain[0].__context__) and cause not in chain:
        chain.insert(0, cause)
    return "\n".join(f"Traceback:\n{''.join(traceback.format_tb(each.__traceback__))}{_named(each)}" for each in chain)


class RedactingFilter(logging.Filter):
    """Adds the request's id, and takes exceptions' messages out."""

    def filter(self, record: logging.LogRecord) -> logging.LogRecord:
        # A copy, since other handlers get the same record.
        record = logging.makeLogRecord(vars(record))
        record.request_id = current.id if (current := current_request.get()) else None
        if isinstance(record.args, tuple):
            record.args = tuple(_named(each) if isinstance(each, BaseException) else each for each in record.args)
        if record.exc_info and (error := record.exc_info[1]):
            record.exc_info, record.exc_text = None, _trace(error)
            if isinstance(record.args, dict):
                # Celery's report of a failed task.
                record.args = record.args | {"exc": _named(error)}
        # Django and Celery attach these whole.
        for name in ("request", "data"):
            vars(record).pop(name, None)
        return record
