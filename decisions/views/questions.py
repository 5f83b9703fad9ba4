"""The part of the preview that asks its questions."""

from contextlib import suppress
from typing import Any, NamedTuple

from django.http import QueryDict

from decisions.uploads.merger import ALL_CLASHES
from decisions.uploads.staged_upload import MAX_QUESTIONS, StagedUpload
from decisions.views.sheet_samples import SheetSample, sample_of
from dmn.formats.sheets import Choice, Question

_ROWS_AROUND = 3


class ShownQuestion(NamedTuple):
    """`key` is the id as a selector can hold it. `proposed` is an answer that the user did not give."""

    question: Question
    key: str
    proposed: str
    cells: SheetSample | None


def shown(staged: StagedUpload, form: QueryDict) -> dict[str, Any]:
    """A question keeps its place on the page when it is answered."""
    given, sheets = staged.layout.answers, {sheet.name: sheet for sheet in staged.reading.sheets}
    every = [*staged.answered, *staged.questions]
    clashes = sum(question.id.startswith("clash/") for question in every)
    places = {id: at for at, id in enumerate(_posted(form))}
    # Whatever else is left off, the page must be able to post the answers that were given.
    listed = [one for one in staged.answered if one.id in given]
    listed += [one for one in every if one.id not in given or not one.answer][:MAX_QUESTIONS]
    listed += [_for_all(clashes, given.get(ALL_CLASHES, ""))] if clashes > 2 else []
    listed.sort(key=lambda question: (question.id != ALL_CLASHES, places.get(question.id, len(places))))

    def asked(question: Question) -> ShownQuestion:
        marked = question.positions()
        sheet, cells = sheets.get(question.sheet), None
        if sheet and marked:
            first = min(marked)[0]
            above = [row for row in sheet.rows if row < first]
            below = [row for row in sheet.rows if row >= first]
            rows = {*above[:1], *above[-_ROWS_AROUND:], *below[: _ROWS_AROUND + 1]}
            cells = sample_of(sheet, sorted(rows), marked=marked)
        proposed = "" if question.id in given else question.answer
        return ShownQuestion(question, question.id.encode().hex(), proposed, cells)

    return {
        "asked": [asked(question) for question in listed if question.choices],
        "names": [asked(question) for question in listed if not question.choices],
        "shaped": {question.sheet for question in every if _is_of_shape(question.id)},
        "open": len(staged.questions),
    }


def _for_all(count: int, answer: str) -> Question:
    return Question(
        id=ALL_CLASHES,
        text=f"The file and the draft clash in {count:,} places. Settle them one by one below, or all at once here.",
        choices=[Choice(id="draft", label="The draft is right"), Choice(id="file", label="The file is right")],
        answer=answer,
    )


def _is_of_shape(id: str) -> bool:
    return id.rpartition("/")[2] == "shape"


def _posted(form: QueryDict) -> dict[str, str]:
    """The keys of the questions that the form showed, by their ids."""
    keys = {}
    for key in form.getlist("question"):
        with suppress(ValueError):
            keys[bytes.fromhex(key).decode()] = key
    return keys


def is_reshaped(form: QueryDict) -> bool:
    keys = (key for id, key in _posted(form).items() if _is_of_shape(id))
    return any(form.get(f"answer-{key}", "") != form.get(f"was-{key}", "") for key in keys)


def answers(form: QueryDict) -> dict[str, str]:
    """The controls of the question with the key K are `answer-K`, `was-K` and `proposed-K`."""
    keys = _posted(form)
    texts = {id: form.get(f"answer-{key}", "").strip() for id, key in keys.items()}
    return {id: text for id, text in texts.items() if text and text != form.get(f"proposed-{keys[id]}")}
