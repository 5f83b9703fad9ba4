"""Small random schemas that use every keyword, and values that often fit them."""

from decimal import Decimal

NAMES = ["a", "b", "ab"]
NUMBERS = [0, 1, 2, Decimal("1.0"), Decimal("1.5"), Decimal("2E+1")]
SCALARS = [None, True, False, "", "a", "ab", "b@c.org", *NUMBERS]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def value(chance, depth=2):
    kind = chance.random() if depth else 1
    if kind < 0.3:
        return [value(chance, depth - 1) for _ in range(chance.randint(0, 3))]
    if kind < 0.6:
        return {name: value(chance, depth - 1) for name in chance.sample(NAMES, chance.randint(0, 3))}
    return chance.choice(SCALARS)


def schema(chance, depth=3, may_refer=True):
    if not depth or chance.random() < 0.08:
        return chance.choice([True, False, {"type": chance.choice(TYPES)}])

    def inner():
        return schema(chance, depth - 1, may_refer)

    def names():
        return chance.sample(NAMES, chance.randint(1, 2))

    makers = {
        "type": lambda: chance.choice([chance.choice(TYPES), chance.sample(TYPES, 3)]),
        "enum": lambda: [value(chance, 1) for _ in range(4)],
        "const": lambda: value(chance, 1),
        "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf": lambda: chance.choice(NUMBERS[1:]),
        "minLength maxLength minItems maxItems minProperties maxProperties": lambda: chance.randint(0, 2),
        "pattern": lambda: chance.choice(["^a", "b"]),
        "format": lambda: "email",
        "uniqueItems": lambda: chance.random() < 0.8,
        "required": names,
        "dependentRequired": lambda: {name: names() for name in names()},
        "properties dependentSchemas patternProperties": lambda: {name: inner() for name in names()},
        "allOf anyOf oneOf prefixItems": lambda: [inner() for _ in range(chance.randint(1, 3))],
        "not if items contains propertyNames additionalProperties unevaluatedItems unevaluatedProperties": inner,
    } | ({"$ref": lambda: "#/$defs/d"} if may_refer else {})
    keywords = [(keyword, make) for group, make in makers.items() for keyword in group.split()]
    made = {keyword: make() for keyword, make in chance.sample(keywords, chance.randint(1, 4))}
    if "if" in made:
        made |= {"then": inner(), "else": inner()}
    if "contains" in made:
        made |= {key: chance.randint(0, 2) for key in ("minContains", "maxContains") if chance.random() < 0.5}
    return made


def usual(chance, depth=3, may_refer=True):
    """Of the keywords that the fast path knows, with many parts that speak of one value."""

    def inner():
        return usual(chance, depth - 1, may_refer)

    made = {"type": chance.choice([*TYPES, ["integer", "string"], TYPES])} if chance.random() < 0.4 else {}
    makers = {
        "properties": lambda: {name: inner() for name in chance.sample(NAMES, chance.randint(0, 3))},
        "additionalProperties": lambda: chance.choice([True, False, inner()]),
        "items": inner,
        "required": lambda: chance.sample(NAMES, 1),
        "maximum": lambda: chance.choice(NUMBERS),
        "allOf": lambda: [inner() for _ in range(chance.randint(1, 2))],
        chance.choice(["anyOf", "oneOf"]): lambda: [inner() | {"type": each} for each in chance.sample(TYPES, 3)],
    } | ({"$ref": lambda: "#/$defs/d"} if may_refer else {})
    return made | {key: makers[key]() for key in chance.sample(list(makers), chance.randint(0, 2) if depth else 0)}
