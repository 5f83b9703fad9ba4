"""Small models for the prover: written out, or random over facts with few values."""

from itertools import product

import dmn
from dmn.document import Decision, Fact, Guarantee, Hold, Input, LiteralExpression, Output, Rule, Table


def fact(name, type="number", **settings):
    return Fact(id=name, name=name, type=type, **settings)


def formula(text, facts, *guarantees, holds=(), **parts):
    decision = Decision(id="D", name="D", logic=LiteralExpression(id="l", text=text))
    return model([decision], facts, *guarantees, holds=holds, **parts)


def model(decisions, facts, *guarantees, holds=(), **parts):
    guarantees = [Guarantee(when=when, then=then) for when, then in guarantees]
    holds = [Hold(when=when) for when in holds]
    return dmn.Model(dmn.Definitions(facts=facts, decisions=decisions, guarantees=guarantees, holds=holds, **parts))


FACTS = [
    fact("a", "integer", allowed="[0..3]"),
    fact("b", allowed="-1, (0.4..0.6), 2", optional=True, decimals=1),
    fact("kind", "string", allowed='"x", "y", "z"', optional=True, default='"y"'),
    fact("flag", "boolean", optional=True),
]
DOMAIN = [
    dict(zip(("a", "b", "kind", "flag"), values, strict=True))
    for values in product(range(4), (-1, 0.5, 2, None), "xyz", (True, False, None))
]
NUMBER_CELLS = ["-", "-", "< 2", ">= 1", "[1..3)", "0, 2", "not(2)", "not(< 1)", "null", "!= 0", "> b", "? * 2 > a"]
CELLS = {
    "a": [*NUMBER_CELLS, "odd(?)", "4 / ? > 1", "b"],
    "b": NUMBER_CELLS,
    "a + b": NUMBER_CELLS,
    "kind": ["-", '"x"', '"x", "z"', 'not("y")', '> "x"', 'starts with(?, "z")'],
    "flag": ["-", "true", "false", "null", "a > 1"],
    "First": [*NUMBER_CELLS, "count([?]) = 1"],
}
RESULTS = ["0", "1", "2", "3", "a", "a", "b", "a - 1", "a * b", "if flag then 1 else a", "6 / a", "", "max(a, 2)"]
SINGLE = [("UNIQUE", None), ("FIRST", None), ("PRIORITY", None), ("ANY", None)]
SINGLE += [("COLLECT", name) for name in ("SUM", "MIN", "MAX", "COUNT")]
MANY = [("COLLECT", None), ("RULE ORDER", None), ("OUTPUT ORDER", None)]
CONDITIONS = ["a > 1", "b > 0", "flag", 'kind = "x"', "held", "not(held)", "result = null", "true", "result != null"]
ABOUT_A_NUMBER = ["result > 1", "result <= a", "result != 2", "result in [0..3]"]
ABOUT_A_LIST = ["count(result) < 2", "list contains(result, 1)", "sum(result) > 2", "result = [1]"]


def random_table(random, name, columns, policies):
    policy, aggregation = random.choice(policies)
    columns = random.sample(columns, 2)
    ranked = policy in ("PRIORITY", "OUTPUT ORDER") or random.random() < 0.15
    output = Output(
        id=f"{name}-out", name="out", allowed="2, 0, 3, 1" * ranked, default=random.choice(["", "", "1", "a"])
    )
    rules = [
        Rule(id=f"{name}{row}", when=[random.choice(CELLS[one]) for one in columns], then=[random.choice(RESULTS)])
        for row in range(random.randint(1, 4))
    ]
    inputs = [Input(id=f"{name}-{at}", expression=one) for at, one in enumerate(columns)]
    table = Table(
        id=f"{name}-t", hit_policy=policy, aggregation=aggregation, inputs=inputs, outputs=[output], rules=rules
    )
    return Decision(id=name, name=name, logic=table, requires=["First"] * (name != "First") + [one.id for one in FACTS])


def random_model(random):
    first = random_table(random, "First", ["a", "b", "a + b", "kind", "flag"], SINGLE)
    last = random_table(random, "Last", ["First", "a", "kind", "flag"], SINGLE + MANY)
    about = ABOUT_A_LIST if (last.logic.hit_policy, last.logic.aggregation) in MANY else ABOUT_A_NUMBER
    guarantees = [(random.choice(CONDITIONS + about), random.choice(CONDITIONS + about)) for _ in range(3)]
    holds = random.sample([*about, "b > 0", "flag", "a = 3"], random.randint(0, 2))
    return model([first, last], FACTS, *guarantees, holds=holds)


def run(model, example):
    """The facts as read, the outcome, and whether it is held."""
    facts = model.signature().read(example)
    outcome = model.evaluate(facts)
    return facts, outcome, not outcome.errors and bool(model.holds(facts, outcome.result))
