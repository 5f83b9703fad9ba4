"""How well selection does on labelled requests. Free of Django, so that the benchmark measures the same way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from toolbox.selection.choices import Menu, Ranking, normalized

CONFUSIONS_SHOWN = 20
BINS = 10


class Labelled(NamedTuple):
    request: str
    # None if no tool fits.
    tool: str | None


class ToolScore(Struct):
    tool: str
    requests: int
    accuracy: Annotated[float, Meta(description="The share for which it was the choice.")]
    in_top_k: float


class Confusion(Struct):
    """Null stands for `ask_human`."""

    right: str | None
    picked: str | None
    count: int
    example: str


class Report(Struct, kw_only=True):
    """Shares run from 0 to 1, and are null where there is nothing to count."""

    k: int
    scored: int
    left_out: Annotated[int, Meta(description="Requests that are examples of the toolset, and so prove nothing.")]
    accuracy: Annotated[float | None, Meta(description="Of all requests: the choice was right, `ask_human` included.")]
    top_1: Annotated[float | None, Meta(description="Of those that fit a tool: it was the first candidate.")]
    in_top_k: float | None
    asked_rightly: Annotated[float | None, Meta(description="Of those that fit no tool: the choice was `ask_human`.")]
    asked_needlessly: Annotated[float | None, Meta(description="Of those that fit a tool: the same.")]
    calibration_error: Annotated[float | None, Meta(description="The mean gap between confidence and accuracy.")]
    prompt_saved: Annotated[float | None, Meta(description="Of the characters in all tools' definitions.")]
    tools: Annotated[list[ToolScore], Meta(description="Worst first.")]
    confusions: list[Confusion]
    risky: Annotated[list[Confusion], Meta(description="Every wrong pick of a tool that is not low risk.")]


class _Trial(NamedTuple):
    request: str
    tool: str | None
    ranking: Ranking

    @property
    def is_right(self) -> bool:
        return self.ranking.choice == self.tool

    @property
    def offered(self) -> list[str]:
        return [name for name, _ in self.ranking.candidates]


def measure(menu: Menu, labelled: Sequence[Labelled], rank: Callable[[str, int], Ranking], k: int) -> Report:
    known = {normalized(text) for each in menu.options for text in (*each.examples, *each.learned, each.description)}
    known |= set(map(normalized, menu.unfit))
    trials = [_Trial(text, tool, rank(text, k)) for text, tool in labelled if normalized(text) not in known]
    fitting = [each for each in trials if each.tool]
    sizes = {option.name: option.size for option in menu.options}
    whole = sum(sizes.values())
    risky = {option.name for option in menu.options if option.high_risk}
    confusions = _confusions(trials)
    return Report(
        k=k,
        scored=len(trials),
        left_out=len(labelled) - len(trials),
        accuracy=_mean([each.is_right for each in trials]),
        top_1=_mean([each.offered[:1] == [each.tool] for each in fitting]),
        in_top_k=_mean([each.tool in each.offered for each in fitting]),
        asked_rightly=_mean([each.is_right for each in trials if not each.tool]),
        asked_needlessly=_mean([not each.ranking.choice for each in fitting]),
        calibration_error=calibration_error([(each.ranking.confidence, each.is_right) for each in trials]),
        prompt_saved=_mean([1 - sum(sizes[name] for name in each.offered) / whole for each in trials if whole]),
        tools=_by_tool(fitting),
        confusions=confusions[:CONFUSIONS_SHOWN],
        risky=[each for each in confusions if each.picked in risky],
    )


def calibration_error(answers: Sequence[tuple[float, bool]]) -> float | None:
    """The expected calibration error of (confidence, whether right), over bins of equal width."""
    gaps = [0.0] * BINS
    for confidence, is_right in answers:
        gaps[min(int(confidence * BINS), BINS - 1)] += confidence - is_right
    return round(sum(map(abs, gaps)) / len(answers), 4) if answers else None


def _mean(values: Sequence[float]) -> float | None:
    return round(sum(values) / len(values), 4) if values else None


def _by_tool(trials: Sequence[_Trial]) -> list[ToolScore]:
    groups = defaultdict[str, list[_Trial]](list)
    for trial in trials:
        groups[str(trial.tool)].append(trial)
    scores = []
    for tool, group in groups.items():
        right, offered = [each.is_right for each in group], [tool in each.offered for each in group]
        scores.append(ToolScore(tool, len(group), _mean(right) or 0, _mean(offered) or 0))
    return sorted(scores, key=lambda score: (score.accuracy, -score.requests, score.tool))


def _confusions(trials: Sequence[_Trial]) -> list[Confusion]:
    wrong = [((each.tool, each.ranking.choice), each.request) for each in trials if not each.is_right]
    examples = dict(reversed(wrong))
    return [Confusion(*pair, count, examples[pair]) for pair, count in Counter(p for p, _ in wrong).most_common()]
