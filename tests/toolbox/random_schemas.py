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
