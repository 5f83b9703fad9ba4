"""Boxed expressions as closures."""

from collections.abc import Sequence

from dmn import document as doc
from dmn import feel
from dmn.compiler.for_each import for_each, item_site
from dmn.compiler.site import Site
from dmn.compiler.table_runs import table_runner
from dmn.compiler.types import resolve
from dmn.errors import Error
from dmn.feel import ANY, Evaluator, Function, FunctionType, ListType, Parameter, Scope, Type, Value
from dmn.feel.functions import definition
from dmn.feel.loops import list_name, numbered
from dmn.feel.values import described
from dmn.limits import MAX_ENTRIES, MAX_NESTING
from dmn.parsing import names_used, try_parse
from dmn.tables.policies import gives_list
from dmn.tables.table import CompiledTable


def compile_logic(logic: doc.Logic | None, site: Site, declared: Type = ANY) -> Evaluator:
    """A closure whose value has the `declared` type and the logic's own. An empty box is null."""
    if logic is None:
        return lambda scope: None
    if site.depth > MAX_NESTING:
        return site.broken(Error("limit", f"Boxed expressions are nested more than {MAX_NESTING} levels deep."))
    own = resolve(logic.type, site)
    try:
        run = _box(logic, site.at(), declared if own is ANY else own)
    except Error as error:
        return site.broken(error)
    for kind in dict.fromkeys((own, declared)):
        run = typed(run, fitted(logic, kind), site)
    return run


def fitted(logic: doc.Logic | None, kind: Type) -> Type:
    """Tools often give a table of many results the type of one of them, and a function the type that it returns."""
    if kind.structure is ANY:
        return kind
    if isinstance(logic, doc.Table) and not isinstance(kind.structure, ListType):
        return ListType(kind) if (logic.each.combine == "LIST" if logic.each else gives_list(logic)) else kind
    return ANY if isinstance(logic, doc.Function) and not isinstance(kind.structure, FunctionType) else kind


def typed(run: Evaluator, kind: Type, site: Site) -> Evaluator:
    if kind is ANY:
        return run

    def evaluate(scope: Scope) -> Value:
        value = run(scope)
        try:
            if type(value) in (list, dict):
                scope.spend_on(value)
            return feel.coerce(value, kind, "The result")
        except Error as error:
            raise site.failure(error) from None

    return evaluate


def cost(logic: doc.Logic | None) -> int:
    """About the steps of one run. Loops, calls and the rules of tables count their own."""
    steps = 0
    for box in doc.boxes(logic):
        texts = [box.text] if isinstance(box, doc.LiteralExpression) else []
        if isinstance(box, doc.Table):
            texts = [column.expression for column in box.inputs] + [column.default for column in box.outputs]
            texts += max((rule.then for rule in box.rules), key=lambda cells: sum(map(len, cells)), default=[])
        steps += 2 + sum(map(len, texts)) // 4
    return steps


def _box(logic: doc.Logic, site: Site, declared: Type) -> Evaluator:
    match logic:
        case doc.LiteralExpression():
            return site.at(field="text").expression(logic.text, logic.id)
        case doc.Table():
            run = _table(logic, site, declared)
        case doc.Context():
            run = _context(logic, site)
        case doc.List():
            run = _list([compile_logic(item, site.at(f"item {n}")) for n, item in enumerate(logic.items, 1)])
        case doc.Relation():
            run = _list([_row(logic.columns, row, site.at(f"row {n}")) for n, row in enumerate(logic.rows, 1)])
        case doc.Function():
            parameters, body, returns = function_parts(logic, site, declared)
            run = definition(parameters, body, cost(logic.body), returns)
        case doc.Invocation():
            run = _invocation(logic, site)
        case doc.Conditional():
            run = _conditional(logic, site)
        case doc.Loop():
            run = _loop(logic, site)
    return site.located(run)


def _table(table: doc.Table, site: Site, declared: Type) -> Evaluator:
    if table.each is None:
        return table_runner(CompiledTable(table, declared, site))
    compiled = CompiledTable(table, ANY, item_site(table.each, site))
    return for_each(table.each, compiled, table_runner(compiled), 2 + cost(table), site)


def _context(context: doc.Context, site: Site) -> Evaluator:
    if len(context.entries) > MAX_ENTRIES:
        raise Error("limit", f"The context has more than {MAX_ENTRIES:,} entries.")
    entries: list[tuple[str, Evaluator]] = []
    seen = set()
    for position, entry in enumerate(context.entries, 1):
        here = site.at(f"entry {entry.name}" if entry.name else "result")
        if not entry.name and position < len(context.entries):
            here.error("missing_name", "Only the last entry of a context may lack a name.")
        elif entry.name and entry.name in seen:
            here.error("repeated_name", f"Two entries are named `{entry.name}`.")
        seen.add(entry.name)
        kind = resolve(entry.type, here)
        if _is_function(entry.logic):  # it may call itself
            here = here.seeing({entry.name: None})
        entries.append((entry.name, compile_logic(entry.logic, here, kind)))
        site = site.seeing({entry.name: None}, fields=field_names(entry.logic)) if entry.name else site

    def evaluate(scope: Scope) -> Value:
        scope.spend(len(entries))
        values: dict[str, Value] = {}
        inner = scope.child(values)
        for name, run in entries:
            if not name:
                return run(inner)
            values[name] = run(inner)
        return scope.checked(values)

    return evaluate


def _is_function(logic: doc.Logic | None) -> bool:
    return isinstance(logic, doc.Function) or (
        isinstance(logic, doc.LiteralExpression) and logic.text.replace(" ", "").startswith("function(")
    )


def field_names(logic: doc.Logic | None) -> list[str]:
    """The fields of the logic's value, as far as its boxes show them. The parser needs those with odd spellings."""
    match logic:
        case doc.Table():
            return [column.name for column in logic.outputs if column.name]
        case doc.Relation():
            return [column.name for column in logic.columns]
        case doc.Context():
            return [name for entry in logic.entries for name in (entry.name, *field_names(entry.logic)) if name]
        case doc.List():
            return [name for item in logic.items for name in field_names(item)]
        case doc.Function() | doc.Loop():
            return field_names(logic.body)
    return []


def _list(items: Sequence[Evaluator]) -> Evaluator:
    def evaluate(scope: Scope) -> Value:
        scope.spend(len(items))
        return scope.checked([run(scope) for run in items])

    return evaluate


def _row(columns: Sequence[doc.Variable], row: doc.List, site: Site) -> Evaluator:
    if len(row.items) != len(columns):
        message = f"The row needs one cell for each column: it has {len(row.items)} for {len(columns)}."
        site.error("missing_cell", message)
    cells = [
        (column.name, compile_logic(item, site.at(f"column {column.name}"), resolve(column.type, site)))
        for column, item in zip(columns, row.items, strict=False)
    ]
    return lambda scope: {name: run(scope) for name, run in cells}


def function_parts(function: doc.Function, site: Site, declared: Type) -> tuple[list[Parameter], Evaluator, Type]:
    """A function's parameters, its body, and the type that it returns."""
    parameters = [Parameter(variable.name, resolve(variable.type, site)) for variable in function.parameters]
    returns = declared.structure.returns if isinstance(declared.structure, FunctionType) else ANY
    if function.external:
        message = f"This function is in {function.external}, and only FEEL runs here."
        return parameters, site.broken(Error("external_function", message, hint="Rewrite it in FEEL.")), returns
    body = compile_logic(function.body, site.seeing(dict(parameters)), returns)
    return parameters, body, fitted(function.body, returns)


def _invocation(invocation: doc.Invocation, site: Site) -> Evaluator:
    if isinstance(named := invocation.function, doc.LiteralExpression):
        callee = site.expression(named.text, named.id, function=True)
    else:
        callee = compile_logic(named, site)
    arguments = [
        (entry.name, compile_logic(entry.logic, site.at(f"parameter {entry.name}"), resolve(entry.type, site)))
        for entry in invocation.arguments
    ]

    def evaluate(scope: Scope) -> Value:
        function = callee(scope)
        if not isinstance(function, Function):
            raise Error("type_mismatch", f"Only a function can be invoked, but this is {described(function)}.")
        return function.call_named({name: run(scope) for name, run in arguments}, scope)

    return evaluate


def _condition(logic: doc.Logic | None, site: Site) -> Evaluator:
    run = compile_logic(logic, site)

    def evaluate(scope: Scope) -> Value:
        value = run(scope)
        if value is not None and type(value) is not bool:
            raise Error("type_mismatch", f"A condition must be true or false, but this is {described(value)}.")
        return value

    return site.located(evaluate)


def _conditional(logic: doc.Conditional, site: Site) -> Evaluator:
    condition = _condition(logic.condition, site.at("if"))
    then, otherwise = compile_logic(logic.then, site.at("then")), compile_logic(logic.otherwise, site.at("else"))
    return lambda scope: then(scope) if condition(scope) else otherwise(scope)


def _loop(loop: doc.Loop, site: Site) -> Evaluator:
    source = compile_logic(loop.items, site.at("in"))
    is_for, is_filter = loop.operator == "for", loop.operator == "filter"
    name = "item" if is_filter else loop.variable
    inner = site.at(loop.operator).seeing(dict.fromkeys((name, "partial") if is_for else (name,)))
    if is_filter:
        inner = inner.seeing(dict.fromkeys(_fields_tested(loop.body, inner)))
    body = compile_logic(loop.body, inner) if is_for else _condition(loop.body, inner)
    steps, title = 2 + cost(loop.body), _title(loop.items, site)
    sees_partial = is_for and isinstance(loop.body, doc.LiteralExpression) and "partial" in loop.body.text

    def evaluate(scope: Scope) -> Value:
        items = source(scope)
        if items is None:
            return None
        items = _items(items, loop)
        scope.spend(steps * len(items))
        results: list[Value] = []
        with numbered(items, title, scope) as visited:
            for item in visited:
                variables = {**item, name: item} if is_filter and type(item) is dict else {name: item}
                if sees_partial:
                    scope.spend(len(results) // 16)
                    variables = {"partial": list(results), **variables}
                results.append(body(scope.child(variables)))
        if loop.operator in ("some", "every"):
            decisive = loop.operator == "some"
            return decisive if decisive in results else None if None in results else not decisive
        if is_filter:
            return [item for item, keep in zip(items, results, strict=True) if keep]
        return scope.checked(results)

    return evaluate


def _title(items: doc.Logic | None, site: Site) -> str:
    tree = try_parse(items.text, site.names) if isinstance(items, doc.LiteralExpression) else None
    return list_name(tree) if tree else ""


def _items(value: Value, loop: doc.Loop) -> list[Value]:
    if type(value) is list:
        return value
    if loop.operator in ("some", "every") or isinstance(value, feel.Range):
        raise Error("type_mismatch", f"`{loop.operator}` needs a list, but this is {described(value)}.")
    return [value]


def _fields_tested(logic: doc.Logic | None, site: Site) -> list[str]:
    """In a filter, a name that is not known otherwise is a field of the item."""
    if not isinstance(logic, doc.LiteralExpression):
        return []
    # Only within a filter does the parser take a field's name, such as `price in euros`, for one name.
    return [name for name in names_used(try_parse(f"item[{logic.text}\n]", site.names)) if name not in site.names]
