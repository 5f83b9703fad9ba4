"""Django shows nothing for a name that a template cannot find. In a test, that is a failure.

pytest-django's `--fail-on-template-vars` would miss the names in `if` and `for`, so this watches each look-up.
"""

import inspect
from pathlib import Path

import pytest
from django.conf import settings
from django.http import QueryDict
from django.template.base import Node, Variable, VariableDoesNotExist
from django.template.defaulttags import IfNode

# The names that a template may be drawn without. Renaming one goes unnoticed, so prefer to pass None.
OPTIONAL = {
    "access/entry_content.html": {"forloop"},
    "access/tokens.html": {"only"},
    "approvals/approval_comment.html": {"to"},
    "approvals/detail.html": {"amendments", "described", "drift", "like", "votes"},
    "base.html": {"messages"},
    "decisions/calls.html": {"ruleset"},
    "decisions/comparison.html": {"editors"},
    "decisions/confirmation.html": {"submission"},
    "decisions/proving/problems.html": {"example"},
    "decisions/publish_frame.html": {"sent_back"},
    "decisions/record.html": {"decisions"},
    "decisions/record_answer.html": {"former"},
    "decisions/record_standing.html": {"always"},
    "decisions/schedule.html": {"alone", "submission"},
    "decisions/sheet_sample.html": {"unfolded"},
    "decisions/warning.html": {"id"},
    "field.html": {"hides_help"},
    "form_card.html": {"action", "back", "intro", "narrow", "note", "secondary", "title"},
    "form_page.html": {"lead"},
    "rights/erasure.html": {"found", "matches", "value"},
    "toolbox/selection/readiness.html": {"failure", "preparing"},
    "toolbox/selection/teach.html": {"from_corrections", "kept"},
    "top.html": {"user"},
}


@pytest.fixture(autouse=True)
def missing_names(monkeypatch):
    """What our templates looked for in vain. It is checked after the test, since `if` swallows any exception."""
    missing, resolve = set(), Variable.resolve

    def watched(variable, context):
        try:
            return resolve(variable, context)
        except VariableDoesNotExist as error:
            node = _node_being_drawn()
            if _is_ours(node) and not _may_lack(node, *error.params):
                missing.add(f"{node.origin.template_name}:{node.token.lineno}: {variable}")
            raise

    monkeypatch.setattr(Variable, "resolve", watched)
    yield missing
    assert not missing, f"Templates use missing names: {sorted(missing)}. Optional ones go in tests/template_names.py."


def _node_being_drawn():
    frame = inspect.currentframe()
    while frame.f_back:
        frame = frame.f_back
        if issubclass(type(node := frame.f_locals.get("self")), Node):
            return node
    return None


def _is_ours(node):
    return node is not None and Path(node.origin.name).is_relative_to(settings.BASE_DIR / "templates")


def _may_lack(node, name, holder):
    if holder is None or name in OPTIONAL.get(node.origin.template_name, ()):
        return True
    # `{% if request.GET.after %}` and `{% if row.1 %}` ask whether there is such an item.
    return isinstance(node, IfNode) and isinstance(holder, QueryDict | list | tuple)
