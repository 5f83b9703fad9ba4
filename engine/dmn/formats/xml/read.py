"""Reads DMN XML, versions 1.1 to 1.5 alike."""

import re
from typing import Any

import msgspec

from dmn import document as doc
from dmn.errors import Error
from dmn.formats.inference.infer import infer
from dmn.formats.xml.kept import Element
from dmn.formats.xml.read_logic import logic_in, read_logic, variables
from dmn.formats.xml.signavio import MultiInstance, expand, multi_instance, untype_zips
from dmn.formats.xml.source import Source, clean_name, discard, import_name, parse
from dmn.formats.xml.vocabulary import EXPORTER, OURS, RW


class ParsedFile:
    """One file's `definitions` as it states them, and the imported files that an export has `embedded` in it."""

    def __init__(self, data: bytes) -> None:
        root = parse(data)
        self.source = source = Source(root)
        self.settled: set[str] = set()  # the facts whose settings the file states
        self.variables: dict[str, str] = {}  # the ids of parts, by the names of their variables
        self.imported = {item.get("namespace") for item in source.children(root, "import")}
        self.renamed = {item.get("id"): item.attrib[f"{RW}id"] for item in root if f"{RW}id" in item.attrib}
        self.drawn: set[str] = set()
        self.loops: dict[str, MultiInstance] = {}
        self.exporter = root.attrib.pop("exporter", "")
        self.declares_facts = root.find(f"{source.prefix}inputData/{source.prefix}variable") is not None
        self.definitions = self._definitions(root)
        settings = source.settings(root, "imported")
        self.embedded = {item.get("namespace", ""): (item.text or "").encode() for item in settings}
        self.definitions.kept = source.rest()

    def complete(self) -> None:
        """Infers what another tool has left unsaid. In Camunda's files, names and types are little more than labels."""
        if self.exporter != EXPORTER:
            camunda = "camunda" in (self.exporter + self.source.namespace).lower()
            is_open = camunda or not self.declares_facts  # otherwise, a name that is not declared is a mistake
            infer(self.definitions, new_facts=is_open, lenient=camunda, settled=self.settled, variables=self.variables)

    def _definitions(self, root: Element) -> doc.Definitions:
        source = self.source
        for attribute in ("exporterVersion", "typeLanguage", "namespace", f"{RW}origin"):
            root.attrib.pop(attribute, "")
        model = doc.Definitions(
            id=source.identify(root, "definitions") if root.get("id") else "definitions",
            name=clean_name(root.attrib.pop("name", "")),
            namespace="" if source.namespace == OURS else source.namespace,
            description=source.text(root, "description"),
            imports=[self._import(item) for item in source.children(root, "import") if _imports_dmn(item)],
            types=[self._type(item) for item in source.children(root, "itemDefinition")],
            facts=[self._fact(item) for item in self._real_inputs()],
            decisions=[self._decision(item) for item in source.children(root, "decision")],
            knowledge=[self._knowledge(item) for item in source.children(root, "businessKnowledgeModel")],
            services=[self._service(item) for item in source.children(root, "decisionService")],
            holds=[_setting(item, doc.Hold) for item in source.settings(root, "hold")],
            guarantees=[_setting(item, doc.Guarantee) for item in source.settings(root, "guarantee")],
            cases=[_case(item) for item in source.settings(root, "case")],
            entry="".join(item.get("decision", "") for item in source.settings(root, "entry")[:1]),
            zone="".join(item.get("name", "") for item in source.settings(root, "zone")[:1]),
            foreign=source.foreign,
            retyped=source.retyped,
        )
        expand(model, self.loops)
        if self.exporter != EXPORTER:
            untype_zips(model)
        return model

    def _real_inputs(self) -> list[Element]:
        """Camunda's input data is only a shape in the diagram, unless the logic happens to use its name."""
        source = self.source
        inputs = source.children(source.root, "inputData")
        names = {item.get("name") for item in inputs if source.child(item, "variable") is not None}
        if len(names) == len(inputs):
            return inputs
        texts = source.root.iterfind(f"{source.prefix}decision//{source.prefix}text")
        code = clean_name(re.sub(r'"(?:[^"\\]|\\.)*"', ";", ";".join({text.text or "" for text in texts})))
        real = []
        for item in inputs:
            name = clean_name(item.get("name", ""))
            if source.child(item, "variable") is not None or (name not in names and _occurs(name, code)):
                names.add(name)
                real.append(item)
            else:
                self.drawn.add(item.get("id", ""))
        return real

    def _named(self, element: Element, stem: str) -> dict[str, Any]:
        """The fields that all named parts share."""
        id = self.source.identify(element, stem)
        name = clean_name(element.attrib.pop("name", ""))
        with self.source.inner(element, "variable") as variable:
            type = self.source.type(variable)
            variable_name = clean_name(variable.get("name", ""))
            name = name or variable_name or id
            if variable_name in ("", name):
                variable.attrib.pop("name", "")
            else:
                self.variables[variable_name] = id
        return {"id": id, "name": name, "type": type, "description": self.source.text(element, "description")}

    def _fact(self, element: Element) -> doc.Fact:
        fields = self._named(element, "fact") | self.source.measure(element)
        fact = doc.Fact(**fields)
        for setting in self.source.settings(element, "fact"):
            marks = {
                f"{tag}_fields": [mark.get("field", "") for mark in setting.iterchildren(RW + tag)]
                for tag in ("optional", "required")
            }
            fact = _setting(setting, doc.Fact, **fields, **marks)
            self.settled.add(fact.id)
        self.source.finish(element, fact.id)
        return fact

    def _decision(self, element: Element) -> doc.Decision:
        decision = doc.Decision(**self._named(element, "decision"), **self.source.measure(element))
        decision.requires = self._requires(element, decision.id)
        aliases = self.source.settings(element, "alias")
        decision.aliases = {alias.get("name", ""): alias.get("part", "") for alias in aliases}
        decision.logic = logic_in(self.source, element)
        if decision.logic is None and (loop := multi_instance(element)):
            self.loops[decision.id] = loop
        self.source.finish(element, decision.id)
        return decision

    def _knowledge(self, element: Element) -> doc.KnowledgeModel:
        knowledge = doc.KnowledgeModel(**self._named(element, "knowledge"))
        knowledge.requires = self._requires(element, knowledge.id)
        for child in self.source.children(element, "encapsulatedLogic"):
            if isinstance(logic := read_logic(self.source, child), doc.Function):
                knowledge.logic = logic
        self.source.finish(element, knowledge.id)
        return knowledge

    def _service(self, element: Element) -> doc.Service:
        def members(tag: str) -> list[str]:
            links = [link for link in self.source.children(element, tag) if self._target(link) not in self.drawn]
            targets = [self._target(link) for link in links]
            for link in links:
                discard(link)
            return targets

        service = doc.Service(
            **self._named(element, "service"),
            outputs=members("outputDecision"),
            encapsulated=members("encapsulatedDecision"),
            input_decisions=members("inputDecision"),
            input_facts=members("inputData"),
        )
        self.source.finish(element, service.id)
        return service

    def _requires(self, element: Element, id: str) -> list[str]:
        targets = []
        for tag in ("informationRequirement", "knowledgeRequirement"):
            for requirement in self.source.children(element, tag):
                link = next((child for child in requirement if "href" in child.attrib), None)
                if link is not None and (target := self._target(link)) not in self.drawn:
                    discard(link)
                    if not requirement.attrib.pop(f"{RW}implied", ""):
                        targets.append(target)
                    self.source.finish(requirement, f"{id}/{target}")
        return list(dict.fromkeys(targets))

    def _target(self, link: Element) -> str:
        namespace, _, id = link.get("href", "").strip().rpartition("#")
        if namespace in self.imported and namespace != self.source.namespace:
            return f"{namespace}#{id}"
        return self.renamed.get(id, id)

    def _import(self, element: Element) -> doc.Import:
        name, namespace = import_name(element), element.get("namespace", "")
        location = element.get("locationURI", "")
        for attribute in ("name", "namespace", "locationURI", "importType"):
            element.attrib.pop(attribute, "")
        self.source.finish(element, f"import/{name}/{namespace}")
        return doc.Import(name=name, namespace=namespace, location=location)

    def _type(self, element: Element) -> doc.ItemDefinition:
        source = self.source
        item = doc.ItemDefinition(
            id=source.identify(element, "type"),
            name=clean_name(element.attrib.pop("name", "")),
            type=source.type_name(element, source.text(element, "typeRef")),
            description=source.text(element, "description"),
            allowed=source.inner_text(element, "allowedValues") or element.attrib.pop(f"{RW}allowed", ""),
            constraint=source.inner_text(element, "typeConstraint") or element.attrib.pop(f"{RW}constraint", ""),
            collection=element.attrib.pop("isCollection", "").strip().lower() in ("true", "1"),
            fields=[self._type(child) for child in source.children(element, "itemComponent")],
            open=element.attrib.pop(f"{RW}open", "") == "true",
            **source.measure(element),
        )
        if source.child(element, "functionItem") is not None:
            with source.inner(element, "functionItem") as function:
                item.parameters = variables(source, function, item.id, "parameters")
                item.returns = source.type(function, "outputTypeRef")
        source.finish(element, item.id)
        return item


def _imports_dmn(element: Element) -> bool:
    kind = element.get("importType", "")
    return not kind or "/dmn" in kind.lower()


def _occurs(name: str, code: str) -> bool:
    return bool(name and re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", code))


def _setting[T: doc.Part](element: Element, kind: type[T], **fields: Any) -> T:
    try:
        return msgspec.convert(dict(element.items()) | fields, kind, strict=False)
    except msgspec.ValidationError as error:
        message = f"Line {element.sourceline}: the {kind.__name__.lower()}'s settings are not valid: {error}."
        raise Error("bad_setting", message) from None


def _case(element: Element) -> doc.Case:
    return _setting(element, doc.Case, facts={fact.get("name", ""): fact.get("value", "") for fact in element})
