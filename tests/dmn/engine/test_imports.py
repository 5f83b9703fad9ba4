"""An import finds only the files at hand, and a stored model needs none of them."""

import dmn
from tests.dmn.engine.build import DMN13, file, literal_xml, result

LIBRARY = file(
    '<itemDefinition name="tAge"><typeRef>number</typeRef><allowedValues><text>&gt;= 0</text></allowedValues>',
    '</itemDefinition><inputData id="age" name="age"><variable name="age" typeRef="tAge"/></inputData>',
    literal_xml("adult", "age >= 18"),
    namespace="urn:library",
)


def importing(name="lib", location="", text="lib.adult", namespace="urn:library", own="urn:main"):
    entry = f'<import name="{name}" namespace="{namespace}" locationURI="{location}" importType="{DMN13}"/>'
    return file(entry, literal_xml("answer", text), namespace=own)


def test_an_import_is_found_by_its_namespace_and_stored_with_the_model():
    definitions = dmn.read(importing(), beside={"notes.xml": b"<broken", "any name.dmn": LIBRARY})
    for copy in (dmn.decode(dmn.encode(definitions)), dmn.read(dmn.write(definitions))):
        model = dmn.Model(copy)
        assert (copy, model.problems, result(model, {"age": 20})) == (definitions, [], True)
        assert model.signature().facts_schema()["properties"] == {"age": {"type": "number", "minimum": 0}}


def test_an_import_with_no_name_adds_its_parts_as_they_are():
    assert result(dmn.Model(dmn.read(importing("", text="adult"), beside={"a.dmn": LIBRARY})), {"age": 1}) is False


def test_an_imported_fact_does_not_mix_with_the_models_own():
    model = dmn.Model(dmn.read(importing(text='[age + "!", lib.adult]'), beside={"a.dmn": LIBRARY}))
    assert result(model, model.signature().read({"age": "old", "lib_age": 30})) == ["old!", True]


def test_only_files_beside_the_model_are_read(tmp_path):
    folder, outside = tmp_path / "models", tmp_path / "library.dmn"
    folder.mkdir()
    outside.write_bytes(LIBRARY)
    (folder / "link.dmn").symlink_to(outside)
    for location in ("../library.dmn", str(outside), outside.as_uri(), "link.dmn"):
        (folder / "main.dmn").write_bytes(importing(location=location))
        model = dmn.load(folder / "main.dmn")
        assert model.problems[0].message == "The imported model `lib` is missing."
        assert model.evaluate({"age": 20}).errors
    (folder / "library.dmn").write_bytes(LIBRARY)
    assert result(dmn.load(folder / "main.dmn"), {"age": 20}) is True


def test_models_that_need_each_others_decisions_are_a_cycle():
    other = importing("main", text="main.answer", namespace="urn:main", own="urn:library")
    main = importing(text="lib.answer")
    model = dmn.Model(dmn.read(main, beside={"main.dmn": main, "other.dmn": other}))
    assert [problem.code for problem in model.problems] == ["cycle"]
