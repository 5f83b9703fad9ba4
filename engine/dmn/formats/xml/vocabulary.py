"""The namespaces and spellings of DMN's XML, which reader and writer share."""

import re

MODEL = {
    "1.3": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "1.5": "https://www.omg.org/spec/DMN/20230324/MODEL/",
}
DIAGRAM = {
    "1.3": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "1.5": "https://www.omg.org/spec/DMN/20230324/DMNDI/",
}
DC = "http://www.omg.org/spec/DMN/20180521/DC/"
DI = "http://www.omg.org/spec/DMN/20180521/DI/"
OURS = "urn:rulewright:dmn:1"
RW = f"{{{OURS}}}"
CAMUNDA_INPUT_VARIABLE = "{http://camunda.org/schema/1.0/dmn}inputVariable"
EXPORTER = "Rulewright"

_STANDARD = re.compile(r"https?://www\.omg\.org/spec/DMN/\d{8}/(MODEL|DMNDI|DC|DI|dmn(?:11)?\.xsd)/?")

# Other tools' names for FEEL's types.
TYPE_SPELLINGS = {
    "integer": "integer",
    "int": "integer",
    "long": "integer",
    "double": "number",
    "float": "number",
    "decimal": "number",
    "dateTime": "date and time",
    "dayTimeDuration": "days and time duration",
    "yearMonthDuration": "years and months duration",
    "any": "Any",
    "String": "string",
    "Number": "number",
    "Boolean": "boolean",
    "<Undefined>": "",
}

# One order that satisfies every sequence in the schema. Logic takes the place of `*`.
_ORDER = """description extensionElements question allowedAnswers variable parameter encapsulatedLogic
    informationRequirement knowledgeRequirement authorityRequirement supportedObjective impactedPerformanceIndicator
    decisionMaker decisionOwner usingProcess usingTask formalParameter * binding typeRef allowedValues typeConstraint
    inputExpression inputValues outputValues defaultOutputEntry input output annotation rule inputEntry outputEntry
    annotationEntry column row if then else in match return satisfies outputDecision encapsulatedDecision
    inputDecision import itemDefinition inputData decision businessKnowledgeModel decisionService knowledgeSource
    textAnnotation association group elementCollection performanceIndicator organizationUnit dmndi:DMNDI"""
_RANKS = {tag: rank for rank, tag in enumerate(_ORDER.split())}


def rank(tag: str) -> int:
    """Where the schema puts an element among its siblings."""
    return _RANKS.get(tag, _RANKS["*"])


def standard_prefix(namespace: str) -> str | None:
    """The prefix of one of DMN's own namespaces, in any version: empty for the model's. None for any other."""
    if match := _STANDARD.fullmatch(namespace):
        return match[1].lower() if match[1] in ("DMNDI", "DC", "DI") else ""
    return None
