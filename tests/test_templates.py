"""The check that templates find their names, and the tags that all pages share."""

from types import SimpleNamespace

import pytest
from django.conf import settings
from django.template import Context, Origin, Template

from tests.template_names import OPTIONAL

TEMPLATES = settings.BASE_DIR / "templates"


def draw(text, **context):
    return Template(text, Origin(str(TEMPLATES / "page.html"), "page.html")).render(Context(context))


@pytest.mark.parametrize("name", ["gone", "job.gone", "figures.gone"])
@pytest.mark.parametrize(
    "text",
    [
        "{{ NAME }}",
        "{{ NAME|default:'none' }}",
        "{% if job and not NAME %}{% endif %}",
        "{% for each in NAME %}{% endfor %}",
        "{% with other=NAME %}{% endwith %}",
    ],
)
def test_a_missing_name_is_noticed(missing_names, text, name):
    draw(text.replace("NAME", name), job=SimpleNamespace(), figures={})
    assert missing_names == {f"page.html:1: {name}"}
    missing_names.clear()


def test_a_template_may_look_into_none_and_ask_for_a_parameter(missing_names, rf):
    draw("{{ approval.state }}{% if request.GET.after %}{% endif %}", approval=None, request=rf.get("/"))
    assert not missing_names


def test_each_optional_name_is_still_in_its_template():
    for template, names in OPTIONAL.items():
        text = (TEMPLATES / template).read_text()
        assert {name for name in names if name not in text} == set(), template


def test_a_list_table_has_the_headings_that_it_is_given():
    html = draw('{% list_table "Name" "Calls|number" actions=True %}<tr><td>{{ name }}{% endlist_table %}', name="<b>")
    assert '<tr><th scope="col">Name</th><th scope="col" class="number">Calls</th><th scope="col"><span' in html
    assert "<tbody><tr><td>&lt;b&gt;</tbody>" in html
