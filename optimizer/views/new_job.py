"""Starting a job from a pasted cost matrix, or from an example."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

import dmn
from access.authorization import Permission
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form
from access.refusals import Refusal
from dmn import jsontext
from optimizer import job_requests, pasted_matrix
from optimizer.actions import submitting
from optimizer.kinds import KINDS
from optimizer.kinds.common.kind import EXAMPLES, Kind

MAX_PASTED = 1_000_000
_SAMPLE = "\tNorth gate\tDorms\tLibrary\nS1\t6\t7\t9\nS2\t8\t11\t6\nS3\t7\t9\t13"
_HOLD = "Have another person approve the plan before I see it"


class MatrixForm(forms.Form):
    kind = "assignment"

    matrix = forms.CharField(
        label="Costs",
        max_length=MAX_PASTED,
        # A tab at the start is the table's empty corner.
        strip=False,
        widget=forms.Textarea({"rows": 8, "class": "code matrix", "wrap": "off", "placeholder": _SAMPLE}),
        help_text="Paste them from a spreadsheet: a row for each person or thing, and a column for each task. "
        "An empty cell forbids that pair.",
    )
    layout = forms.ChoiceField(
        label="Names",
        required=False,
        choices=[
            ("", "Find them"),
            ("both", "In the first row and column"),
            ("row", "In the first row"),
            ("column", "In the first column"),
            ("none", "There are none"),
        ],
    )
    objective = forms.ChoiceField(
        label="Aim for", required=False, choices=[("minimize", "The lowest total"), ("maximize", "The highest total")]
    )
    capacity = forms.IntegerField(label="Most tasks for each row", required=False, initial=1, min_value=1)
    hold = forms.BooleanField(label=_HOLD, required=False)

    def body(self) -> bytes:
        data = self.cleaned_data
        try:
            problem = pasted_matrix.read_matrix(data["matrix"], data["layout"])
        except dmn.Error as error:
            raise Refusal(error.code, f"{error.message} {error.hint}".strip()) from None
        capacities = [data["capacity"] or 1] * len(problem["resources"])
        objective = data["objective"] or "minimize"
        return jsontext.write(problem | {"capacities": capacities, "objective": objective, "hold": data["hold"]})


class ExampleForm(forms.Form):
    problem = forms.CharField(
        label="The problem, as an agent would send it",
        max_length=MAX_PASTED,
        widget=forms.Textarea({"rows": 14, "class": "code", "wrap": "off"}),
    )

    def __init__(self, data: Any, kind: Kind[Any, Any]) -> None:
        super().__init__(data, prefix=kind.name, initial={"problem": (EXAMPLES / kind.example_file).read_text()})
        self.kind, self.description = kind.name, kind.description
        self.title = kind.example_file.removesuffix(".json").replace("-", " ").capitalize()

    def body(self) -> bytes:
        text: str = self.cleaned_data["problem"]
        return text.encode()


@requires(Permission.START_JOBS_BY_HAND)
def new(request: HttpRequest) -> HttpResponse:
    chosen = request.POST.get("example", "") if request.method == "POST" else None
    matrix = MatrixForm(request.POST if chosen == "" else None)
    examples = [ExampleForm(request.POST if chosen == name else None, kind) for name, kind in KINDS.items()]
    candidates: list[MatrixForm | ExampleForm] = [matrix, *examples]
    for form in candidates:
        if form.is_valid():
            with refusal_to_form(form):
                job, _ = submitting.submit(job_requests.read(form.kind, form.body()).result(), actor=person(request))
                return redirect(job)
    return render(request, "optimizer/new.html", {"matrix": matrix, "examples": examples})
