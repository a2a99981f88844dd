"""Diagrams are legible and mean what their kind says."""

import copy
import itertools
import random

import numpy as np
import pytest
from matplotlib.path import Path

from dataset_builder.categories import diagram
from dataset_builder.categories.diagram import layout
from tests.dataset_builder.figure_samples import every_kind


def diagrams(ending=""):
    found = [spec for spec in every_kind(diagram, 3) if spec["kind"].endswith(ending)]
    assert found
    return found


def path(points):
    return Path(np.column_stack([points.real, points.imag]))


def leaving(spec, node):
    return [edge for edge in spec["edges"] if edge["from"] == node["id"]]


@pytest.mark.slow
def test_nodes_stay_in_the_picture_apart_and_off_other_nodes_edges():
    for spec in diagrams():
        shapes = {node["id"]: path(layout.outline(node)) for node in spec["nodes"]}
        assert all(s.vertices.min() > 4 and s.vertices.max() < 508 for s in shapes.values())
        assert not any(a.intersects_path(b) for a, b in itertools.combinations(shapes.values(), 2))
        for edge in spec["edges"]:
            route = path(layout.route(spec, edge)).vertices
            for id_ in shapes.keys() - {edge["from"], edge["to"]}:
                assert not shapes[id_].contains_points(route).any()


@pytest.mark.slow
def test_a_node_on_another_nodes_edge_is_refused():
    spec = copy.deepcopy(diagrams("flow chart with a loop")[0])
    assert layout.settle(spec)
    [corner] = spec["edges"][-1]["via"]
    spec["nodes"].append(spec["nodes"][0] | {"id": 99, "at": corner, "size": [30, 30]})
    assert not layout.settle(spec)


def test_a_box_is_outlined_on_all_four_sides():
    spec = copy.deepcopy(diagrams("process diagram")[0])
    spec["nodes"][0] |= {"shape": "box", "fill": "white"}
    (x, y), (width, height) = spec["nodes"][0]["at"], spec["nodes"][0]["size"]
    picture = diagram.draw(spec).convert("L")
    for dx, dy in ((width / 2, 8), (-width / 2, 8), (20, height / 2), (20, -height / 2)):
        assert picture.getpixel((int(x + dx), int(y + dy))) < 160


def test_every_decision_has_a_yes_and_a_no():
    answers = [
        sorted(edge["text"] for edge in leaving(spec, node))
        for spec in diagrams()
        for node in spec["nodes"]
        if node["shape"] == "diamond"
    ]
    assert answers
    assert all(pair == ["No", "Yes"] for pair in answers)


def test_the_branches_of_a_probability_tree_sum_to_one():
    for spec in diagrams("probability tree"):
        sums = [sum(float(e["text"]) for e in leaving(spec, node)) for node in spec["nodes"]]
        assert sorted(sums) == pytest.approx([0, 0, 0, 0, 1, 1, 1])


def test_a_search_tree_has_smaller_keys_on_the_left():
    for spec in diagrams("search tree"):
        keys = [int(node["text"]) for node in sorted(spec["nodes"], key=lambda node: node["at"])]
        assert keys == sorted(keys)


def test_each_state_of_an_automaton_has_one_edge_for_each_symbol():
    for spec in diagrams("automaton"):
        for node in spec["nodes"][:-1]:
            assert "".join(sorted(edge["text"] for edge in leaving(spec, node))) in ("01", "ab")


def test_reversing_a_curved_arrow_moves_only_its_head():
    spec = diagrams("cycle diagram")[0]
    [edit] = [edit for edit in diagram.edits(spec, random.Random(0)) if edit.kind == "arrow"]
    before, after = (np.asarray(diagram.draw(s).convert("L"), int) for s in (spec, edit.spec))
    # Two arrowheads of 14 × 13 pixels, and their soft edges.
    assert 60 < (np.abs(before - after) > 60).sum() < 300


def test_the_description_gives_every_label_and_every_edge():
    for spec in diagrams():
        words = diagram.describe(spec)
        for part in filter(lambda part: part["text"], spec["nodes"] + spec["edges"]):
            assert '"{}"'.format(part["text"].replace("\n", " ")) in words
        assert words.count(" runs from ") + words.count(" back to itself") == len(spec["edges"])
