import hashlib
from collections.abc import Mapping
from typing import ClassVar

from django.db import models
from django.utils import timezone

from audit.fields import ExactJSONField, noise
from dmn import jsontext

# What an entry's hash covers, after the hash of the entry before it.
CHAINED = ("id", "at", "actor", "action", "subject", "summary", "before", "after")


def chain_hash(previous: str, values: object) -> str:
    """`values` are those of CHAINED, with JSON columns as their stored text."""
    return hashlib.sha256(jsontext.write([previous, values])).hexdigest()


class Entry(models.Model):
    """One thing that somebody did. Actors and subjects are plain values, so an entry outlives both."""

    # Counted from 1 with no gaps.
    id = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=50)
    subject = models.CharField(max_length=200)
    summary = models.TextField()
    before = ExactJSONField()
    after = ExactJSONField()
    hash = models.CharField(max_length=64)

    append_only = True

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(fields=["subject", "id"]),
            models.Index(fields=["actor", "id"]),
            models.Index(fields=["action", "id"]),
            # Under steady traffic nearly all entries are seals, which the log's page leaves out.
            models.Index(fields=["id"], condition=~models.Q(action="audit.sealed"), name="entries_but_seals"),
        ]

    def __str__(self) -> str:
        return f"{self.actor}: {self.summary}"


class Seal(models.Model):
    """The digests of a batch of rows. Its entry holds the digest of these."""

    entry = models.OneToOneField(Entry, models.PROTECT, primary_key=True)
    leaves = models.BinaryField()

    append_only = True

    def __str__(self) -> str:
        return f"The seal of entry {self.pk}"


def new_salt() -> str:
    return noise()[:12].hex()


class Sealed(models.Model):
    """Rows, keyed by a UUID, that are written once and then sealed into the chain in batches.

    Their `personal` columns can be erased. Those have a digest of their own, with a salt that is erased with them, so
    that nobody can find the values again by trying.
    """

    salt = models.CharField(max_length=24, default=new_salt, editable=False)
    # Ids of entries.
    sealed_by = models.BigIntegerField(null=True, editable=False)
    erased_by = models.BigIntegerField(null=True, editable=False)

    # Each personal column, with what erasure leaves in it.
    personal: ClassVar[Mapping[str, object]] = {}

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["id"], condition=models.Q(sealed_by=None), name="%(class)s_unsealed")]

    @property
    def is_erased(self) -> bool:
        return self.erased_by is not None
