"""Short ways to write models in tests, as documents and as files."""

from xml.sax.saxutils import escape, quoteattr

import dmn
from dmn.document import Decision, Definitions, Fact, Input, LiteralExpression, Output, Rule, Table

CAMUNDA = "http://camunda.org/schema/1.0/dmn"
DMN13 = "https://www.omg.org/spec/DMN/20191111/MODEL/"


def fact(name, type="", **fields):
    return Fact(id=f"fact-{name}", name=name, type=type, **fields)


def literal(name, text, **fields):
    return Decision(id=f"id-{name}", name=name, logic=LiteralExpression(id=f"text-{name}", text=text), **fields)


def table(inputs, rows, outputs=("out",), *, name="Table", policy="UNIQUE", aggregation=None):
    """Each row holds its conditions and then its results. The rules are r1, r2 and so on, after the table's name."""
    stem = "" if name == "Table" else f"{name}-"
    columns = [Input(id=f"{stem}in{n}", expression=text) for n, text in enumerate(inputs, 1)]
    results = [Output(id=f"{stem}{one}", name=one) if isinstance(one, str) else one for one in outputs]
    rules = [
        Rule(id=f"{stem}r{n}", when=list(row[: len(inputs)]), then=list(row[len(inputs) :]), reason=f"Reason {n}")
        for n, row in enumerate(rows, 1)
    ]
    logic = Table(id=f"{stem}table", hit_policy=policy, aggregation=aggregation, inputs=columns, outputs=results)
    logic.rules = rules
    return Decision(id=f"id-{name}", name=name, logic=logic)


def definitions(*parts, **fields):
    facts = [part for part in parts if isinstance(part, Fact)]
    return Definitions(facts=facts, decisions=[part for part in parts if isinstance(part, Decision)], **fields)


def model(*parts, **fields):
    return dmn.Model(definitions(*parts, **fields))


def errors(compiled):
    return [problem for problem in compiled.problems if problem.severity == "error"]


def result(compiled, facts=None, decision=None):
    outcome = compiled.evaluate(facts or {}, decision)
    assert outcome.errors == []
    return outcome.result


def fired(outcome):
    return [rule.id for rule in outcome.rules]


def file(*body, namespace=CAMUNDA, version=DMN13):
    start = f'<definitions xmlns="{version}" xmlns:camunda="{CAMUNDA}" id="defs" name="Test" namespace="{namespace}">'
    return f"{start}{''.join(body)}</definitions>".encode()


def table_xml(id, inputs, outputs, rows, *, name=None, requires=(), policy="FIRST"):
    """A decision as Camunda saves it. `inputs` and `outputs` map expressions and names to their types."""
    xml = "".join(
        f'<informationRequirement><requiredDecision href="#{one}"/></informationRequirement>' for one in requires
    )
    xml += f'<decisionTable hitPolicy="{policy}">'
    for text, type in inputs.items():
        xml += f'<input><inputExpression typeRef="{type}"><text>{escape(text)}</text></inputExpression></input>'
    xml += "".join(f'<output name="{output}" typeRef="{type}"/>' for output, type in outputs.items())
    for row in rows:
        tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * len(outputs)
        cells = (f"<{tag}><text>{escape(text)}</text></{tag}>" for tag, text in zip(tags, row, strict=False))
        xml += f"<rule>{''.join(cells)}</rule>"
    return f'<decision id="{id}" name={quoteattr(name or id.title())}>{xml}</decisionTable></decision>'


def literal_xml(name, text):
    logic = f"<literalExpression><text>{escape(text)}</text></literalExpression>"
    return f'<decision id="{name}" name="{name}">{logic}</decision>'


def upload(*body, **options):
    return dmn.Model(dmn.read(file(*body, **options)))
