"""Writes DMN 1.3, which most modelers open, or 1.5 where the model needs it."""

import msgspec
from lxml import etree

from dmn import document as doc
from dmn.compiler.parts import CompiledPart
from dmn.errors import Error
from dmn.formats.xml.kept import Element, Kept, Node, drop_dangling
from dmn.formats.xml.target import Target, set_attributes
from dmn.formats.xml.vocabulary import EXPORTER, OURS, RW
from dmn.formats.xml.write_logic import write_logic, write_variables
from dmn.model import Model


def write_dmn(model: doc.Definitions) -> bytes:
    """Imported models stay files of their own for other tools. For this one, they also travel inside the export."""
    compiled = Model(model)
    try:
        imported = {other.namespace: _Writer(other, compiled).write({}) for other in model.imported}
        return _Writer(model, compiled).write(imported)
    except (ValueError, KeyError) as error:
        raise Error("bad_document", f"The model cannot be written as XML: {error}.") from None


def _version(model: doc.Definitions, kept: Kept) -> str:
    newer = (
        any(isinstance(box, doc.Conditional | doc.Loop) for box in doc.all_boxes(model))
        or any(item.constraint for item in doc.all_types(model))
        or any(not entry.name for entry in model.imports)
        or any(_is_newer(node) for node in kept.parts.values() if isinstance(node, Node))
    )
    return "1.5" if newer else "1.3"


def _is_newer(node: Node) -> bool:
    is_newer = node.tag == "typeConstraint" or "useAlternativeInputDataShape" in node.attributes
    return is_newer or any(map(_is_newer, node.children))


class _Writer:
    def __init__(self, model: doc.Definitions, compiled: Model) -> None:
        kept = Kept.of(model)
        self.model = model
        self.target = Target(model, kept, _version(model, kept), doc.all_ids(model))
        self.aliased = {name for one in model.decisions for name, meant in one.aliases.items() if name == meant}
        self.aliased -= {fact.id for fact in model.facts}
        self.compiled = {id(one.source): one for one in compiled.parts}

    def write(self, imported: dict[str, bytes]) -> bytes:
        target, model, root = self.target, self.model, self.target.root
        target.identify(root, model.id)
        root.attrib.update({"name": model.name, "namespace": model.namespace or OURS, "exporter": EXPORTER})
        target.text(root, "description", model.description)
        self._settings(root)
        for namespace, content in imported.items():
            target.setting(root, "imported", {"namespace": namespace}).text = content.decode()
        for entry in model.imports:
            self._import(entry)
        for item in model.types:
            self._type(root, "itemDefinition", item)
        for fact in model.facts:
            self._fact(fact)
        for decision in model.decisions:
            self._decision(decision)
        for knowledge in model.knowledge:
            element = self._named("businessKnowledgeModel", knowledge)
            self._requirements(element, knowledge)
            write_logic(target, element, knowledge.logic, "encapsulatedLogic")
            target.arrange(element)
        for service in model.services:
            self._service(service)
        target.arrange(root)
        drop_dangling(root)
        return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)

    def _settings(self, root: Element) -> None:
        target, model = self.target, self.model
        if model.entry:
            target.setting(root, "entry", {"decision": model.entry})
        if model.zone:
            target.setting(root, "zone", {"name": model.zone})
        for hold in model.holds:
            target.setting(root, "hold", msgspec.to_builtins(hold))
        for guarantee in model.guarantees:
            target.setting(root, "guarantee", msgspec.to_builtins(guarantee))
        for case in model.cases:
            fields = {name: value for name, value in msgspec.to_builtins(case).items() if name != "facts"}
            element = target.setting(root, "case", fields)
            for name, value in case.facts.items():
                etree.SubElement(element, f"{RW}fact", name=name, value=value)

    def _import(self, entry: doc.Import) -> None:
        element = self.target.add(self.target.root, "import", f"import/{entry.name}/{entry.namespace}")
        element.attrib.update({"name": entry.name, "namespace": entry.namespace})
        set_attributes(element, {"importType": self.target.namespaces[""], "locationURI": entry.location})

    def _type(self, parent: Element, tag: str, item: doc.ItemDefinition) -> None:
        target = self.target
        element = target.part(parent, tag, item.id)
        element.set("name", item.name)
        set_attributes(element, {"isCollection": item.collection, f"{RW}open": item.open})
        target.measure(element, item)
        target.text(element, "description", item.description)
        for field in item.fields:
            self._type(element, "itemComponent", field)
        if item.parameters is not None:
            function = target.inner(element, "functionItem")
            write_variables(target, function, item.id, item.parameters, "parameters")
            target.type(function, item.returns, "outputTypeRef")
        elif item.fields:
            # The schema has no place for these on a structure.
            set_attributes(element, {f"{RW}allowed": item.allowed, f"{RW}constraint": item.constraint})
        elif item.type or item.allowed or item.constraint or len(element):
            target.inner(element, "typeRef").text = target.type_name(element, item.type)
            target.inner_text(element, "allowedValues", item.allowed)
            target.inner_text(element, "typeConstraint", item.constraint)
        target.arrange(element)

    def _named(self, tag: str, part: doc.Fact | doc.Decision | doc.KnowledgeModel | doc.Service) -> Element:
        element = self.target.part(self.target.root, tag, part.id)
        element.set("name", part.name)
        self.target.text(element, "description", part.description)
        if part.id in self.aliased and not part.type and element.find(self.target.prefix + "variable") is None:
            return element  # Camunda 8 knows a decision by its id only while it has no variable
        variable = self.target.inner(element, "variable")
        variable.set("name", variable.get("name", part.name))
        self.target.type(variable, part.type)
        return element

    def _fact(self, fact: doc.Fact) -> None:
        element = self._named("inputData", fact)
        self.target.measure(element, fact)
        setting = self.target.setting(element, "fact", {"optional": fact.optional})
        set_attributes(setting, {"default": fact.default, "allowed": fact.allowed, "sensitive": fact.sensitive})
        for tag, paths in (("optional", fact.optional_fields), ("required", fact.required_fields)):
            for path in paths:
                etree.SubElement(setting, RW + tag, field=path)
        self.target.arrange(element)

    def _decision(self, decision: doc.Decision) -> None:
        element = self._named("decision", decision)
        self.target.measure(element, decision)
        for name, id in decision.aliases.items():
            self.target.setting(element, "alias", {"name": name, "part": id})
        self._requirements(element, decision)
        self.target.arrange(element)
        write_logic(self.target, element, decision.logic)

    def _requirements(self, element: Element, part: doc.Decision | doc.KnowledgeModel) -> None:
        """Other tools need every link declared. One that only the logic implies is marked as such."""
        if (user := self.compiled.get(id(part))) is None:
            return
        others = {key: user.module.by_id.get(key) for key in part.requires}
        others |= {_reference(other, user): other for other in user.links if other in user.reads}
        for key, other in others.items():
            if other is None and "#" not in key:
                continue  # the part is gone, unless it is in an import that is missing
            if other and other.is_function:
                tag, link = "knowledgeRequirement", "requiredKnowledge"
            else:
                is_fact = other and isinstance(other.source, doc.Fact)
                tag, link = "informationRequirement", "requiredInput" if is_fact else "requiredDecision"
            if isinstance(part, doc.Decision) or tag == "knowledgeRequirement":
                requirement = self.target.add(element, tag, f"{part.id}/{key}")
                set_attributes(requirement, {f"{RW}implied": key not in part.requires})
                self._link(requirement, link, key)

    def _link(self, parent: Element, tag: str, id: str) -> None:
        is_imported = any(id.startswith(f"{entry.namespace}#") for entry in self.model.imports)
        etree.SubElement(parent, self.target.prefix + tag, href=id if is_imported else f"#{self.target.xml_id(id)}")

    def _service(self, service: doc.Service) -> None:
        element = self._named("decisionService", service)
        self.target.arrange(element)
        for tag, ids in (
            ("outputDecision", service.outputs),
            ("encapsulatedDecision", service.encapsulated),
            ("inputDecision", service.input_decisions),
            ("inputData", service.input_facts),
        ):
            for id in ids:
                self._link(element, tag, id)


def _reference(other: CompiledPart, user: CompiledPart) -> str:
    return other.source.id if other.module is user.module else other.id
