"""Whole programs: kept byte for byte, held to the schema, and unchanged in meaning when reformatted."""

import random

import pytest
from c_helpers import SAMPLES, SCHEMA, output_of, tree_of
from mutations import mutated

from xevolver.c.read.source import parse_unparsed, read_source
from xevolver.c.read.tokens import comments_in
from xevolver.c.write.printer import write_source
from xevolver.tree.diagnostics import XevError, locate
from xevolver.tree.text import decode
from xevolver.tree.xmlio import dump

each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)


@each_sample
def test_text_survives_xml(path):
    root = tree_of(path.read_bytes())
    SCHEMA.assertValid(root)
    assert write_source(root) == path.read_bytes()


@each_sample
@pytest.mark.parametrize("flags", [(), ("-DWIDE", "-DBACKWARDS", "-DPLAIN", "-DEXTRA", "-fopenmp")])
def test_reformatted_program_prints_the_same(path, flags, tmp_path):
    reformatted = write_source(tree_of(path.read_bytes()), reformat=True)
    assert output_of(reformatted, tmp_path, *flags) == output_of(path.read_bytes(), tmp_path, *flags)


@each_sample
def test_reformatting_keeps_every_comment(path):
    before, after = path.read_bytes(), write_source(tree_of(path.read_bytes()), reformat=True)
    assert sorted(comments_in(decode(after))) == sorted(comments_in(decode(before)))


@each_sample
def test_program_prints_the_same_with_every_statement_retyped(path, tmp_path):
    root = tree_of(path.read_bytes())
    for statement in root.xpath("//*[@digest]"):
        statement.set("digest", "stale")
    assert output_of(write_source(root), tmp_path) == output_of(path.read_bytes(), tmp_path)


@each_sample
def test_every_name_in_the_tree_reaches_the_output(path):
    root = tree_of(path.read_bytes())
    for node in root.xpath("//SgVarRefExp | //SgFunctionRefExp | //SgInitializedName[@name != '']"):
        name = node.get("name")
        node.set("name", "renamed_here")
        assert b"renamed_here" in write_source(root), name
        node.set("name", name)


@each_sample
def test_functions_parsed_later_give_the_same_tree(path):
    root = read_source(path.read_bytes(), path, wanted=lambda first, last: False)
    assert root.find(".//XevUnparsed") is not None
    assert write_source(root) == path.read_bytes()
    for function in root.findall(".//XevUnparsed"):
        parse_unparsed(function, ())
    assert write_source(root) == path.read_bytes()
    expected = read_source(path.read_bytes(), path)
    assert [(n.tag, n.get("line")) for n in root.iter()] == [(n.tag, n.get("line")) for n in expected.iter()]


@each_sample
def test_damaged_source_is_kept_or_refused_with_its_place(path):
    rng = random.Random(path.name)
    for _ in range(120):
        data = mutated(path.read_bytes(), rng)
        try:
            root = tree_of(data)
        except XevError as error:
            assert locate(error.places[0]).line
            continue
        assert write_source(root) == data
        assert SCHEMA.validate(root), dump(root)
        write_source(root, reformat=True)
