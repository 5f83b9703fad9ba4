"""A decision table run row by row, with no index and no value sets. The engine must agree with it."""

from decimal import Decimal

from dmn import Error, feel

FAILS = "fails", []


def matches(rule, values, names, scope):
    """True, False, or None if a cell fails and no other rules the row out."""
    verdicts = []
    for text, value in zip(rule.when, values, strict=True):
        try:
            verdicts.append(feel.compile_tests(feel.parse_tests(text, names), names)(value, scope))
        except Error:
            verdicts.append(None)
    return False if False in verdicts else None if None in verdicts else True


def decide(table, facts):
    """The result and the ids of the rules that fired, or FAILS."""
    names, scope = feel.Names(list(facts)), feel.Scope(facts)
    hits = []
    for rule in table.rules:
        verdict = matches(rule, [facts[column.expression] for column in table.inputs], names, scope)
        if verdict is None:
            return FAILS
        hits += [rule] * verdict
        if hits and table.hit_policy == "FIRST":
            break
    try:
        return settle(table, hits, facts) if hits else (unmatched(table, facts), [])
    except Error:
        return FAILS


def row(table, texts, facts):
    values = {}
    for column, text in zip(table.outputs, texts, strict=True):
        values[column.name] = value = feel.evaluate(text or "null", facts)
        if column.allowed and value is not None and not any(feel.same(value, one) for one in listed(column)):
            raise Error("not_allowed", "")
    return values if len(values) > 1 else value


def listed(column):
    return feel.evaluate(f"[{column.allowed}]")


def gives_list(table):
    return table.hit_policy in ("RULE ORDER", "OUTPUT ORDER", "COLLECT") and not table.aggregation


def unmatched(table, facts):
    if any(column.default for column in table.outputs):
        default = row(table, [column.default for column in table.outputs], facts)
        return [default] if gives_list(table) else default
    return [] if gives_list(table) else Decimal(0) if table.aggregation == "COUNT" else None


def priority(table, result):
    values = result.values() if len(table.outputs) > 1 else [result]
    columns = zip(table.outputs, values, strict=True)
    return [[*listed(column), None].index(value) for column, value in columns if column.allowed]


def settle(table, hits, facts):
    policy, ids = table.hit_policy, [rule.id for rule in hits]
    if policy == "UNIQUE" and len(hits) > 1:
        return FAILS
    results = [row(table, rule.then, facts) for rule in hits]
    if table.aggregation:
        return aggregate(table, [value for value, rule in zip(results, hits, strict=True) if rule.then[0]], ids)
    if policy in ("PRIORITY", "OUTPUT ORDER"):
        order = sorted(range(len(hits)), key=lambda n: priority(table, results[n]))
        results, ids = [results[n] for n in order], [ids[n] for n in order]
    if policy == "ANY":
        return (results[0], ids) if all(feel.same(results[0], other) for other in results) else FAILS
    return (results, ids) if gives_list(table) else (results[0], ids[:1])


def aggregate(table, values, ids):
    if table.aggregation == "COUNT":
        return Decimal(len(values)), ids
    if None in values:
        return FAILS
    return {"SUM": sum, "MIN": min, "MAX": max}[table.aggregation](values) if values else None, ids
