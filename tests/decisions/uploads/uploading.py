"""Downloads, edits and uploads, as a script and as a browser make them."""

import json
from io import BytesIO

import lxml.html
import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile

import dmn
from decisions.actions import drafts
from decisions.models import RuleSet
from tests.dmn.sheets.books import saved


def draft(slug="fees"):
    return dmn.decode(RuleSet.objects.get(slug=slug).draft)


def table(slug="fees"):
    return draft(slug).decisions[0].logic


def edit(actor, change, slug="fees"):
    """As the editor would: `change` gets the draft and its first table."""
    model = draft(slug)
    return drafts.save_draft(
        RuleSet.objects.get(slug=slug), change(model, model.decisions[0].logic) or model, actor=actor
    )


def put(client, content, name="a.csv", *, slug="fees", query="", **layout):
    data = {"layout": json.dumps(layout)} if layout else {}
    return client.put(f"/rulesets/{slug}/draft{query}", files={"file": (name, content)}, data=data)


def retyped(content, format, old, new):
    """An export in which the one cell that shows `old` shows `new`."""
    if format == "xlsx":
        book = openpyxl.load_workbook(BytesIO(content))
        [cell] = [cell for row in book.active.iter_rows() for cell in row if cell.value == old]
        cell.value = new
        return saved(book)
    around = ",{}," if format == "csv" else ">{}<"
    assert content.count(around.format(old).encode()) == 1
    return content.replace(around.format(old).encode(), around.format(new).encode())


def upload(client, content, name="a.csv", slug="fees"):
    form = {"file": SimpleUploadedFile(name, content), "revision": RuleSet.objects.get(slug=slug).revision}
    return client.post(f"/rulesets/{slug}/files/", form)


def submit(client, response, *, choose=(), **changes):
    """Sends the preview's form as a browser would. `choose` has the first words of the choices to click."""
    form = lxml.html.fromstring(response.text).xpath("//main//form")[0]
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value or "")
    for words in choose:
        [radio] = [
            one for one in form.xpath("//input[@type='radio']") if one.getparent().text_content().startswith(words)
        ]
        fields[radio.name] = radio.get("value")
    return client.post(form.action, fields | changes)
