"""Seeded models whose facts have so few cases that trying them all settles any question."""

import itertools
import random
from typing import NamedTuple

import msgspec

import dmn
from dmn import feel
from dmn.document import (
    Decision,
    Definitions,
    Fact,
    Hold,
    Input,
    ItemDefinition,
    LiteralExpression,
    Output,
    Rule,
    Table,
)
from dmn.feel.values import identity


class Kind(NamedTuple):
    """Cells mention only `literals`, and `values` has one of every case that those can tell apart."""

    type: str
    literals: list[str]
    values: list
    ordered: bool = True
    allowed: str = ""
    decimals: int | None = None


def _quoted(function, texts):
    return [f'{function}("{text}")' for text in texts]


KINDS = [
    Kind("number", ["1", "2", "2.5"], [0, 1, 1.5, 2, 2.25, 2.5, 3]),
    Kind("number", ["0", "1", "2", "3"], [0.5, 1, 1.5, 2], allowed="(0..2]"),
    Kind("integer", ["1", "2", "2.5", "4"], [0, 1, 2, 3, 4, 5]),
    Kind("integer", ["0", "1", "3", "5"], [1, 2, 3, 5], allowed="[1..3], 5"),
    Kind("number", ["0.99", "1", "1.005", "1.02"], [0.98, 0.99, 1, 1.01, 1.02, 1.03], decimals=2),
    Kind("number", ["0", "0.1", "0.25", "0.3"], [0.1, 0.2, 0.3], allowed="(0..0.35]", decimals=1),
    Kind("string", ['"a"', '"b"', '"c"'], ["a", "b", "c", "z"], ordered=False),
    Kind("string", ['"a"', '"b"', '"c"', '"d"'], ["a", "b", "c"], ordered=False, allowed='"a", "b", "c"'),
    Kind("string", ['"b"', '"d"'], ["a", "b", "c", "d", "e"]),
    Kind("boolean", ["true", "false"], [True, False], ordered=False),
    Kind("date", _quoted("date", ["2024-03-02", "2024-03-03", "2024-03-05"]), [f"2024-03-0{n}" for n in range(1, 7)]),
    Kind(
        "time",
        _quoted("time", ["00:00:00", "09:00:00"]),
        ["00:00:00", "08:00:00", "09:00:00", "10:00:00"],
        allowed='>= time("00:00:00")',
    ),
    Kind("days and time duration", _quoted("duration", ["P1D", "P2D"]), ["PT1H", "P1D", "PT30H", "P2D", "P3D"]),
    Kind("years and months duration", _quoted("duration", ["P1M", "P2M"]), ["P0M", "P1M", "P2M", "P3M"]),
]
RESULTS = Kind("number", ["1", "2", "3"], [], allowed="3, 1, 2")
POLICIES = ["UNIQUE", "ANY", "FIRST", "FIRST", "PRIORITY", "PRIORITY", "COLLECT", "RULE ORDER", "OUTPUT ORDER"]
POLICIES += ["SUM", "MIN", "MAX", "COUNT"]


def cell(rng, kind):
    def item():
        one, other = sorted(rng.choices(range(len(kind.literals)), k=2))
        one, other = kind.literals[one], kind.literals[other]
        if rng.random() < 0.08:
            return "null"
        if not kind.ordered or rng.random() < 0.25:
            return rng.choice([one, other])
        if rng.random() < 0.65:
            return f"{rng.choice(['<', '<=', '>', '>=', '!='])} {rng.choice([one, other])}"
        return f"{rng.choice('[[(')}{one}..{other}{rng.choice(']])')}"

    if rng.random() < 0.3:
        return "-"
    items = ", ".join(item() for _ in range(rng.choice([1, 1, 1, 2])))
    return f"not({items})" if rng.random() < 0.15 else items


class Small:
    """`kinds` go by the name of a fact or a decision, and `domain` lists each fact's values."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.kinds, self.domain, self.ids = {}, {}, itertools.count()
        self.definitions = Definitions(entry="top")
        for name in "xyz"[: rng.randint(1, 3)]:
            kind = self.kinds[name] = rng.choice(KINDS)
            optional = rng.random() < 0.3
            default = kind.literals[1] if optional and rng.random() < 0.3 else ""
            self.domain[name] = kind.values + [None] * optional
            fact = Fact(id=name, name=name, type=kind.type, allowed=kind.allowed, optional=optional, default=default)
            fact.decimals = kind.decimals
            self.definitions.facts.append(fact)
        for name in ["up", "mid"][: rng.choice([0, 0, 1, 2])]:
            self._decide(name, rng.choice(["FIRST", "FIRST", "UNIQUE", "PRIORITY", "MAX"]))
        self._decide("top", rng.choice(POLICIES))
        self.definitions.holds = [self.hold() for _ in range(rng.choice([0, 0, 1, 2]))]

    def _decide(self, name, policy):
        rng = self.rng
        read = rng.choices(list(self.kinds), k=rng.randint(1, 3)) + [one for one in ("up", "mid") if one in self.kinds]
        sums = policy in ("SUM", "MIN", "MAX", "COUNT")
        table = Table(
            id=f"{name}-table",
            hit_policy="COLLECT" if sums else policy,
            aggregation=policy if sums else None,
            inputs=[Input(id=f"{name}-{n}", expression=one) for n, one in enumerate(read)],
            outputs=[Output(id=f"{name}-out", type="number", allowed=RESULTS.allowed, default=rng.choice("   2"))],
        )
        table.rules = [self.rule(table) for _ in range(rng.randint(1, 6))]
        self.definitions.decisions.append(Decision(id=name, name=name, logic=table))
        self.kinds[name] = RESULTS

    def rule(self, table):
        when = [cell(self.rng, self.kinds[column.expression]) for column in table.inputs]
        return Rule(id=f"r{next(self.ids)}", when=when, then=[self.rng.choice(RESULTS.literals)])

    def hold(self):
        rng = self.rng
        top = self.definitions.decisions[-1].logic
        single = top.aggregation or top.hit_policy in ("UNIQUE", "ANY", "FIRST", "PRIORITY")

        def comparison():
            name = rng.choice([*self.domain, *["result"] * (2 if single else 0)])
            kind = self.kinds.get(name, RESULTS)
            return f"{name} {rng.choice(['=', '!=', *['<', '>='] * kind.ordered])} {rng.choice(kind.literals)}"

        shape = rng.choice(["{}", "{} and {}", "{} and {}", "{} or {}", "not({}) and {}"])
        return Hold(when=shape.format(comparison(), comparison()), approvals=rng.randint(1, 2))

    def edited(self):
        """A copy with an edit or two, such as an author makes."""
        rng, copy = self.rng, msgspec.json.decode(msgspec.json.encode(self.definitions), type=Definitions)
        for _ in range(rng.randint(1, 2)):
            table = rng.choice([one.logic for one in copy.decisions if isinstance(one.logic, Table)])
            row, fresh = rng.randrange(len(table.rules)), self.rule(table)
            match rng.randrange(8):
                case 0:
                    rng.shuffle(table.rules)
                case 1:
                    table.rules.insert(row, fresh)
                case 2 if len(table.rules) > 1:
                    del table.rules[row]
                case 3:
                    table.rules[row].then = fresh.then
                case 4:
                    copy.holds = [*copy.holds[1:], self.hold()]
                case 5:
                    table.outputs[0].default = rng.choice(" 13")
                case _:
                    table.rules[row].when[0] = fresh.when[0]
        return copy

    def all_facts(self):
        return [dict(zip(self.domain, values, strict=True)) for values in itertools.product(*self.domain.values())]


def outcome(model, raw):
    """The result and the approvals that it needs, in a form that compares."""
    facts = model.signature().read(raw)
    run = model.evaluate(facts)
    if run.errors:
        return "error"
    approvals = max((hold.approvals for hold in model.holds(facts, run.result)), default=0)
    return identity(run.result), run.matched or bool(approvals), approvals


def matching(model, decision, raw):
    """The ids of the rules whose cells all match, each cell run by itself. None if the table is not reached."""
    values = model.signature().read(raw)
    for part in model.plan(decision).order[:-1]:
        run = model.evaluate(values, part.id)
        if run.errors:
            return None
        values[part.key] = run.result
    table, scope = model.tables[decision], feel.Scope(values)
    return [
        rule.id
        for rule in table.table.rules
        if all(one.test_of(text)(one.read(scope), scope) for one, text in zip(table.inputs, rule.when, strict=True))
    ]


def sound(definitions):
    model = dmn.Model(definitions)
    assert [str(problem) for problem in model.problems if problem.severity == "error"] == []
    return model


class Calculating(Small):
    """Columns, cells, results and holds that calculate, over a few whole numbers and a structure."""

    NUMBER = Kind("number", ["0", "1", "2", "4"], [])

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.ids = itertools.count()
        self.domain = {"x": [0, 1, 2, 3], "y": [0, 1, 2], "order": [{"size": size} for size in (1, 2, None)]}
        size = ItemDefinition(id="size", name="size", type="integer", allowed="1, 2")
        facts = [
            Fact(id="x", name="x", type="integer", allowed="[0..3]"),
            Fact(id="y", name="y", type="integer", allowed="[0..2]"),
            Fact(id="order", name="order", type="tOrder", optional_fields=["size"]),
        ]
        types = [ItemDefinition(id="tOrder", name="tOrder", fields=[size])]
        text = rng.choice(["x - y", "if x > 1 then y else 2", "2", "x", "if x > y or y = 0 then 1 else 4"])
        up = Decision(id="up", name="up", logic=LiteralExpression(id="up-text", text=text))
        self.definitions = Definitions(entry="top", facts=facts, types=types, decisions=[up])
        self.kinds = dict.fromkeys(["x", "y", "x + y", "2 * x", "order.size", "(up)", "up + 1"], self.NUMBER)
        self._decide("top", rng.choice(["UNIQUE", "ANY", "FIRST", "FIRST", "SUM", "RULE ORDER"]))
        self.definitions.decisions[-1].logic.outputs[0].allowed = rng.choice(["", "[0..3]"])
        self.definitions.decisions[-1].requires = ["up"]
        self.definitions.holds = [self.hold() for _ in range(rng.randint(0, 1))]

    def rule(self, table):
        rng, rule = self.rng, super().rule(table)
        if rng.random() < 0.3:
            rule.when[0] = rng.choice(["> y", "<= up", "? > 0 and ? < 3", "not(y)", "[y..2]", "x - 1, 0"])
        rule.then = [rng.choice(["1", "2", "x", "x + 1", "up"])]
        return rule

    def hold(self):
        lists = self.definitions.decisions[-1].logic.hit_policy in ("RULE ORDER",)
        on_facts = ["x + y > 5", "x + y > 4", "x > y", "order.size > 1"]
        return Hold(when=self.rng.choice(on_facts + ["result > 2", "result > x + 1"] * (not lists)))
