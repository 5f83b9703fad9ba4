"""The engine benchmark's models, each built for this engine and for ZEN from one seeded description."""

import random
from itertools import pairwise
from typing import Any, NamedTuple

from dmn.document import Decision, Definitions, Fact, Input, LiteralExpression, Output, Rule, Table

type Json = dict[str, Any]

COLUMNS = {"region": "string", "product": "string", "amount": "number", "score": "number", "member": "boolean"}
AMOUNTS, SCORES = 10_000, 1_000
CALLS = 2_000


class Workload(NamedTuple):
    definitions: Definitions
    zen: Json
    calls: list[Json]


class Shape(NamedTuple):
    """How finely a table tells its cases apart. A larger one is finer, so that first hits stay spread over it."""

    regions: int  # the values of one string column
    products: int  # and of the other
    width: float  # of a range, as a share of all its column's values
    cents: bool = False  # whether numbers have cents, and so arrive as floats
    blanks: bool = True  # whether strings and ranges may be `-`; without, most calls fall to the last rule

    @classmethod
    def of(cls, rules: int, by: str) -> "Shape":
        if by == "strings":
            words = max(4, round(rules**0.5))
            return cls(words, words, 0.5)
        width = min(0.5, 3 / rules**0.5)
        return cls(40, 4, width, cents=True, blanks=False) if by == "cents" else cls(6, 6, width)


def _cells(rng: random.Random, shape: Shape) -> list[str]:
    """Two sets of strings, two ranges and a boolean. The less a column tells apart, the more of its cells are `-`."""
    cells = []
    for stem, count in (("r", shape.regions), ("p", shape.products)):
        words = ", ".join(f'"{stem}{number}"' for number in rng.sample(range(count), rng.randint(1, 3)))
        cells.append("-" if shape.blanks and rng.random() < 1 / count else words)
    for top in (AMOUNTS, SCORES):
        low, width = rng.randrange(top), round(top * shape.width * rng.uniform(0.5, 1.5))
        cents = f".{rng.randrange(100):02}" if shape.cents and top == AMOUNTS else ""
        blank = shape.blanks and rng.random() < shape.width / 3
        cells.append("-" if blank else f"[{low}{cents}..{low + width}{cents})")
    return [*cells, rng.choice(["true", "false", "-"])]


def _table(id: str, inputs: list[str], rows: list[tuple[list[str], str]]) -> tuple[Decision, Json]:
    table = Table(
        id=f"{id}-table",
        hit_policy="FIRST",
        inputs=[Input(id=f"{id}-{name}", expression=name) for name in inputs],
        outputs=[Output(id=f"{id}-output", name=id, type="number")],
        rules=[Rule(id=f"{id}-{n}", when=when, then=[then], reason=f"Rule {n}") for n, (when, then) in enumerate(rows)],
    )
    content = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in inputs],
        "outputs": [{"id": "out", "name": id, "field": id}],
        "rules": [
            {"_id": str(n), "out": then}
            | {name: "" if cell == "-" else cell for name, cell in zip(inputs, when, strict=True)}
            for n, (when, then) in enumerate(rows)
        ],
    }
    return Decision(id=id, name=id, logic=table), {
        "id": id,
        "name": id,
        "type": "decisionTableNode",
        "content": content,
    }


def _expression(id: str, text: str) -> tuple[Decision, Json]:
    content = {"expressions": [{"id": id, "key": id, "value": text}]}
    node = {"id": id, "name": id, "type": "expressionNode", "content": content}
    return Decision(id=id, name=id, type="number", logic=LiteralExpression(id=f"{id}-text", text=text)), node


def _workload(steps: list[tuple[Decision, Json]], calls: list[Json]) -> Workload:
    """ZEN runs the steps as a chain, each of which passes on what it was given. The last one is named `price`."""
    for _, node in steps[:-1]:
        node["content"]["passThrough"] = True
    nodes = [{"id": "in", "name": "in", "type": "inputNode"}, *(node for _, node in steps)]
    nodes.append({"id": "out", "name": "out", "type": "outputNode"})
    edges = [{"id": f"to-{b['id']}", "sourceId": a["id"], "targetId": b["id"]} for a, b in pairwise(nodes)]
    facts = [Fact(id=name, name=name, type=type) for name, type in COLUMNS.items()]
    definitions = Definitions(facts=facts, decisions=[decision for decision, _ in steps])
    return Workload(definitions, {"nodes": nodes, "edges": edges}, calls)


def _calls(rng: random.Random, shape: Shape) -> list[Json]:
    return [
        {
            "region": f"r{rng.randrange(shape.regions)}",
            "product": f"p{rng.randrange(shape.products)}",
            "amount": rng.randrange(AMOUNTS * 100) / 100 if shape.cents else rng.randrange(AMOUNTS),
            "score": rng.randrange(SCORES * 100) / 100 if shape.cents else rng.randrange(SCORES),
            "member": rng.random() < 0.5,
        }
        for _ in range(CALLS)
    ]


def _rows(rng: random.Random, rules: int, shape: Shape) -> list[tuple[list[str], str]]:
    return [(_cells(rng, shape), str(n + 1)) for n in range(rules - 1)] + [(["-"] * len(COLUMNS), str(rules))]


def one_table(rules: int, by: str = "ranges") -> Workload:
    """A first-hit table whose result is the number of the rule. `by` names its `Shape`."""
    rng, shape = random.Random(rules), Shape.of(rules, by)
    return _workload([_table("price", list(COLUMNS), _rows(rng, rules, shape))], _calls(rng, shape))


def graph() -> Workload:
    """Five decisions: a table of 100 rules, two small tables and two expressions, with arithmetic in three."""
    rng, shape = random.Random(0), Shape.of(100, "ranges")
    discounts = [(["true", ">= 1000"], "net * 0.1"), (["true", "-"], "net * 0.05"), (["-", "-"], "0")]
    steps = [
        _table("fee", list(COLUMNS), _rows(rng, 100, shape)),
        _expression("net", "amount * 1.02 + fee"),
        _table("discount", ["member", "net"], discounts),
        _table("tax", ["score"], [(["< 250"], "0.07"), (["[250..650)"], "0.19"), (["-"], "0.1")]),
        _expression("price", "(net - discount) * (1 + tax)"),
    ]
    return _workload(steps, _calls(rng, shape))
