"""The tools to select from: a stored toolset, or the built-in one of the caller's own decisions."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Count, Max, QuerySet

from access.authorization import ResourceName
from access.endpoints import Endpoint
from access.models import Account
from decisions.api.variants import HOLD_NOTICE
from decisions.compiled import REFERENCE_KEY
from dmn import jsontext
from toolbox.models import ASK_HUMAN, BUILT_IN, Risk, Toolset
from toolbox.selection.choices import Menu, Option, normalized
from toolbox.selection.models import Correction, Pick
from toolbox.tools import catalogue


@dataclass
class Source:
    """Good for one call: it keeps what it has read."""

    # None for the built-in one.
    toolset: Toolset | None
    caller: Account

    @staticmethod
    def find(caller: Account, slug: str) -> "Source":
        return Source(None if slug == BUILT_IN else Toolset.objects.find(caller, slug), caller)

    @property
    def resource_name(self) -> ResourceName | None:
        return self.toolset.resource_name if self.toolset else None

    @property
    def slug(self) -> str:
        return self.toolset.slug if self.toolset else BUILT_IN

    @property
    def picks(self) -> QuerySet[Pick]:
        return Pick.objects.filter(toolset=self.toolset)

    @property
    def corrections(self) -> QuerySet[Correction]:
        return Correction.objects.filter(toolset=self.toolset)

    @property
    def identity(self) -> Hashable:
        """Callers with other limits have other built-in toolsets."""
        return self.toolset.slug if self.toolset else tuple(option.name for option in self.options)

    def fingerprint(self) -> Hashable:
        """Differs whenever the menu does, and is much cheaper to read."""
        tools = (self.toolset.revision, self.toolset.edited_at) if self.toolset else tuple(self.options)
        return tools, *self.corrections.aggregate(Count("id"), Max("at")).values()

    @cached_property
    def options(self) -> list[Option]:
        if self.toolset is None:
            return [
                Option(each.name, _purpose(each), size=_size(each.name, each.description, each.input_schema))
                for each in catalogue.decision_tools(self.caller)
            ]
        return [
            Option(
                tool.name,
                tool.description,
                tool.examples,
                high_risk=tool.risk != Risk.LOW,
                size=_size(tool.name, tool.description, tool.parameters),
            )
            for tool in self.toolset.tools.all()
        ]

    @cached_property
    def menu(self) -> Menu:
        learned = defaultdict[str, list[str]](list)
        for tool, request in self.corrections.order_by("-id").values_list("tool", "request"):
            learned[tool].append(request)
        return Menu([replace(each, learned=learned[each.name]) for each in self.options], learned[ASK_HUMAN])


def request_key(request: str) -> str:
    return hashlib.sha256(normalized(request).encode()).hexdigest()


def _purpose(tool: Endpoint) -> str:
    """What a decision is about, without the words that many of them share."""
    described = tool.description.replace(HOLD_NOTICE, "").strip()
    properties = tool.input_schema["properties"]
    keys = [part.get("title", key) for key, part in properties.items() if not key.startswith(REFERENCE_KEY)]
    facts = ", ".join(key.replace("_", " ") for key in keys)
    return f"{described if tool.summary in described else f'{tool.summary}. {described}'} By {facts}."


def _size(name: str, description: str, parameters: object) -> int:
    return len(jsontext.write({"name": name, "description": description, "parameters": parameters}).decode())
