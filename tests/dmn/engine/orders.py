"""Tables about one line of an order, as the editor makes them and as other tools do."""

from dmn import document as doc
from tests.dmn.engine.build import definitions, fact, literal, table

RULES = [['"book"', "-", "0"], ['"toy"', "< 10", "2 * line.quantity"], ['"toy"', ">= 10", "15"]]
LINES = [{"kind": "toy", "quantity": 3}, {"kind": "book", "quantity": 1}, {"kind": "toy", "quantity": 1}]


def lines_type():
    fields = [
        doc.ItemDefinition(id="field-kind", name="kind", type="string"),
        doc.ItemDefinition(id="field-quantity", name="quantity", type="integer"),
    ]
    return doc.ItemDefinition(id="type-lines", name="Lines", collection=True, fields=fields)


def order(*parts, **fields):
    return definitions(fact("lines", "Lines"), *parts, types=[lines_type()], **fields)


def per_line(rules=RULES, combine="SUM", inputs=("line.kind", "line.quantity"), *, items="lines", **options):
    decision = table(inputs, rules, **options)
    decision.logic.each = doc.Each(items=items, variable="line", combine=combine)
    return decision


def with_function(rules=RULES, formula="sum(for one in lines return Fee(one))"):
    body = table(["line.kind", "line.quantity"], rules).logic
    function = doc.Function(id="function", parameters=[doc.Variable(name="line")], body=body)
    return order(literal("Total", formula), knowledge=[doc.KnowledgeModel(id="fee", name="Fee", logic=function)])


def with_boxed_loop(rules=RULES):
    items, body = doc.LiteralExpression(id="items", text="lines"), table(["line.kind", "line.quantity"], rules).logic
    loop = doc.Loop(id="loop", operator="for", variable="line", items=items, body=body)
    return order(doc.Decision(id="fees", name="Fees", logic=loop), literal("Total", "sum(Fees)"))
