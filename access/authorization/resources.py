"""What a permission is used on."""

from __future__ import annotations

from typing import Literal, NamedTuple, Protocol

from access.refusals import NotFound

type ResourceType = Literal["ruleset", "toolset", "kind"]

RESOURCE_TYPES: dict[ResourceType, str] = {"ruleset": "rule set", "toolset": "toolset", "kind": "kind of problem"}


class Resource(Protocol):
    @property
    def resource_name(self) -> ResourceName | None:
        """The rule set, toolset or kind of problem that it is, or belongs to, if there is one."""


class ResourceName(NamedTuple):
    """A resource by its name alone, as a path gives it. It need not exist."""

    type: ResourceType
    name: str

    @property
    def resource_name(self) -> ResourceName:
        return self

    def not_found(self) -> NotFound:
        """The same whether it does not exist or is hidden, so that a reply cannot tell which."""
        return NotFound(f"no_{self.type}", f"There is no {RESOURCE_TYPES[self.type]} `{self.name}`.")
