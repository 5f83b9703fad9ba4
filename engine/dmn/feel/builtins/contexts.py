"""Functions of contexts."""

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin, require_items
from dmn.feel.messages import shortened
from dmn.feel.scope import Scope
from dmn.feel.values import Value, described

type Context = dict[str, Value]


@builtin("get value(m: context, key: string)", "get value(context: context, key: string)", reads=False)
def get_value(context: Context, key: str) -> Value:
    return context.get(key)


@builtin("get value(context: context, keys: list)")
def get_nested_value(context: Value, keys: list[Value]) -> Value:
    require_items("get value", keys, str, "strings")
    for key in keys:
        context = context.get(key) if type(context) is dict else None
    return context if keys else None


@builtin("get entries(m: context)", "get entries(context: context)")
def get_entries(context: Context) -> list[Value]:
    return [{"key": key, "value": value} for key, value in context.items()]


@builtin("context(entries: list)")
def context_of(entries: list[Value]) -> Context:
    context: Context = {}
    for entry in entries:
        if type(entry) is not dict or type(entry.get("key")) is not str or "value" not in entry:
            raise Error("type_mismatch", "Each entry needs a `key`, which is a string, and a `value`.")
        if entry["key"] in context:
            raise Error("invalid_value", f"The key `{shortened(entry['key'])}` appears twice.")
        context[entry["key"]] = entry["value"]
    return context


@builtin("context put(context: context, key: string, value: Any)", "put(context: context, key: string, value: Any)")
def context_put(context: Context, key: str, value: Value) -> Context:
    return {**context, key: value}


@builtin("context put(context: context, keys: list, value: Any)")
def context_put_nested(context: Context, keys: list[Value], value: Value, *, scope: Scope) -> Context:
    if not keys or any(type(key) is not str for key in keys):
        raise Error("invalid_value", "The keys must be a list of one or more strings.")
    levels = [context]
    for key in keys[:-1]:
        inner = levels[-1].get(key, {})
        if type(inner) is not dict:
            raise Error("type_mismatch", f"`{shortened(key)}` is {described(inner)}, so nothing can be put in it.")
        levels.append(inner)
    for level, key in zip(reversed(levels), reversed(keys), strict=True):
        scope.spend(len(level))
        value = scope.checked({**level, key: value})
    return dict(value)


@builtin("context merge(contexts: list*)", "put all(contexts: list*)")
def context_merge(contexts: list[Value], *, scope: Scope) -> Context | None:
    require_items("context merge", contexts, dict, "contexts")
    if None in contexts:
        return None
    scope.spend(sum(map(len, contexts)))
    return {key: value for context in contexts for key, value in context.items()}
