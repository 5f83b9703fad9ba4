"""What an import asks where a sheet can be read in two ways, and how it gets the answers."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace
from openpyxl.utils.cell import coordinate_to_tuple

from dmn.document import Part
from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.formats.sheets.grid import Position

RULES_SHOWN = 3


class Choice(Part):
    id: str
    label: str
    rules: Annotated[list[str], Meta(description="The first rules that this choice affects, in words.")] = []


class Question(Part, kw_only=True):
    """Its id stays the same when rows are added or values change. One with no choices asks for a name."""

    id: str
    text: str
    where: str = ""
    sheet: str = ""
    cells: Annotated[list[str], Meta(description="The first cells that it is about, such as `B4`.")] = []
    choices: list[Choice] = []
    answer: Annotated[str, Meta(description="The id of the choice that was taken, or the name.")] = ""

    def positions(self) -> set[Position]:
        """The row and the column of each of its `cells`."""
        return set(map(coordinate_to_tuple, self.cells))

    def __str__(self) -> str:
        choices = " or ".join(f"`{choice.id}` ({choice.label})" for choice in self.choices)
        return f"{self.where}: {self.text} Answer `{self.id}` with {choices}."


def digest(texts: Iterable[str]) -> str:
    """For the id of a question whose answer must not pass to other cells."""
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:12]


class Unanswered(Error):
    def __init__(self, questions: list[Question]) -> None:
        hint = 'Give the answers in the layout, as `{"answers": {QUESTION: CHOICE}}`.'
        super().__init__("question", " ".join(map(str, questions[:5])), hint=hint)
        self.questions = questions


class Questionnaire:
    """The questions of one import."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self.answers = answers
        self.asked: dict[str, Question] = {}
        self.errors: list[Error] = []

    def ask(self, question: Question) -> str:
        """The answer. While there is none, the first choice stands in, so that later questions are asked too.

        A name that is not given stays as the question's own `answer` proposes, and holds nothing up.
        """
        if question.id not in self.asked:
            self.asked[question.id] = replace(question, answer=self._answer(question))
        return self.asked[question.id].answer or question.choices[0].id

    def _answer(self, question: Question) -> str:
        given, ids = self.answers.get(question.id, "").strip(), [choice.id for choice in question.choices]
        if given and ids and given not in ids:
            message = f"{question.where}: `{shortened(given)}` is no answer to `{question.id}`."
            self.errors.append(Error("bad_layout", message, hint=f"Use one of: {', '.join(ids)}."))
            return ""
        return given or question.answer

    def is_open(self, id: str) -> bool:
        return id in self.asked and not self.asked[id].answer

    def having(self, *, answer: bool) -> list[Question]:
        return [question for question in self.asked.values() if bool(question.answer) == answer]
