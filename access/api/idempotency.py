"""Idempotency-Key: a retry after a lost reply gets the first reply, and nothing is done twice.

`begin` claims the key and `finish` keeps the reply. Call `finish` in the transaction of the action, so that the two
cannot part. Where `begin` shares it too, a crash leaves no claim behind; elsewhere the claim lapses by itself.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import batched

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from access.api.replies import Reply, error_reply
from access.api.requests import checked_name
from access.api.threads import in_thread
from access.models import Account, IdempotencyRecord
from access.refusals import Conflict, Invalid, Refusal
from audit.paging import pages
from dmn import Error, jsontext

KEPT_FOR = timedelta(days=7)
CLAIM_SECONDS = 30


class Idempotency:
    """One try of a request. Without a key, every method lets it through."""

    def __init__(self, caller: Account, path: str, key: str | None, query: Mapping[str, str], body: bytes) -> None:
        # A digest of the caller, the route and the key. Empty without a key.
        self.scope = self._fingerprint = ""
        # Whether this try holds the key. Once it has let go, a claim in the table is a retry's.
        self._claimed = False
        if key:
            self.scope = jsontext.digest([caller.pk, path, checked_name("Idempotency-Key", key)])
            query = {name: value for name, value in query.items() if name != "wait"}
            self._fingerprint = jsontext.digest([query, _content(body)])

    def _claim(self) -> QuerySet[IdempotencyRecord]:
        return IdempotencyRecord.objects.filter(scope=self.scope, fingerprint=self._fingerprint, status=None)

    def begin(self, seconds: float = 0) -> Reply | None:
        """None if this try is the one to act, within about `seconds`; otherwise what it gets instead.

        Calling it again renews the claim. In the action's transaction, that keeps a lapsed claim from acting twice.
        """
        if not self.scope:
            return None
        now = timezone.now()
        until = now + timedelta(seconds=seconds + CLAIM_SECONDS)
        if self._claimed and self._claim().update(expires_at=until):
            return None
        self._claimed = False
        record = IdempotencyRecord.objects.filter(scope=self.scope).first()
        if record is None or record.expires_at <= now:
            with suppress(IntegrityError), transaction.atomic():
                if record:
                    IdempotencyRecord.objects.filter(scope=self.scope, expires_at__lte=now).delete()
                IdempotencyRecord.objects.create(scope=self.scope, fingerprint=self._fingerprint, expires_at=until)
                self._claimed = True
                return None
        elif record.fingerprint not in (self._fingerprint, ""):
            detail = "This Idempotency-Key was used for another request. Use a new key for a new request."
            return error_reply(Invalid.at("", "key_reused", detail))
        elif record.status is not None:
            return Reply(record.status, record.body.encode(), (("Idempotent-Replayed", "true"),))
        detail = "A request with this Idempotency-Key is still being answered. Try again shortly."
        return error_reply(Conflict("key_in_use", detail, retry_after=1))

    def finish(self, reply: Reply) -> Reply:
        if reply.status == 429 or reply.status >= 500:
            self.abandon()
        elif self._claimed:
            self._claim().update(status=reply.status, body=reply.body.decode(), expires_at=timezone.now() + KEPT_FOR)
        return reply

    def abandon(self) -> None:
        """Free the key, so that a retry acts anew."""
        if self._claimed:
            self._claim().delete()
            self._claimed = False

    def commit(self, action: Callable[[], Reply]) -> Reply:
        """Act, and keep the reply, in one transaction."""
        with transaction.atomic():
            reply = self.begin() or self.finish(action())
        self._claimed = False
        return reply

    def run(self, action: Callable[[], Reply], *, slow: bool = False) -> Reply:
        """Act once. A slow action runs outside our transaction, which on SQLite would stop every other writer."""
        if not self.scope:
            return action()
        if earlier := self.begin():
            return earlier
        try:
            return self.finish(action()) if slow else self.commit(action)
        except Refusal as refusal:
            return self.finish(error_reply(refusal))
        except Exception:
            self.abandon()
            raise

    async def run_async(self, action: Callable[[], Awaitable[Reply]], seconds: float) -> Reply:
        """Act once, where the action may wait for this many seconds."""
        if not self.scope:
            return await action()
        if earlier := await in_thread(self.begin, seconds):
            return earlier
        try:
            return await in_thread(self.finish, await action())
        except Refusal as refusal:
            return await in_thread(self.finish, error_reply(refusal))
        except BaseException:
            await in_thread(self.abandon)
            raise


def find_replies(wanted: Callable[[str], bool], *, since: datetime | None = None) -> list[str]:
    """The scopes of the kept replies whose text is wanted, of all or of those given since a moment."""
    rows = IdempotencyRecord.objects.exclude(status=None)
    if since:
        # A reply is stamped some time before it is committed.
        rows = rows.filter(expires_at__gte=since + KEPT_FOR - timedelta(seconds=CLAIM_SECONDS))
    return [record.scope for page in pages(rows) for record in page if wanted(record.body)]


def erase_replies(scopes: Iterable[str]) -> None:
    """Erase these replies. Their keys stay taken, so that a retry still does nothing."""
    for some in batched(scopes, 500):
        _erase(IdempotencyRecord.objects.filter(scope__in=some))


def erase_replies_before(moment: datetime) -> None:
    _erase(IdempotencyRecord.objects.filter(expires_at__lt=moment + KEPT_FOR))


def _erase(records: QuerySet[IdempotencyRecord]) -> None:
    gone = error_reply(Conflict("erased", "This request was answered, and the answer has since been erased."))
    records.filter(status__isnull=False).update(status=gone.status, body=gone.body.decode(), fingerprint="")


def _content(body: bytes) -> object:
    try:
        return {"json": jsontext.read(body) if body.strip() else {}}
    except Error:
        return {"bytes": body}
