"""Geometry figures tell the truth, as measured from their pixel coordinates."""

import itertools
import math
import re

import numpy as np
import pytest

from dataset_builder.categories import geometry
from tests.dataset_builder.figure_samples import every_kind


def figures(kind=None):
    found = [
        (spec, {point["id"]: np.array(point["at"]) for point in spec["points"]})
        for spec in every_kind(geometry, 6)
        if kind in (None, spec["kind"])
    ]
    assert found
    return found


def length(at, names):
    return math.dist(at[names[0]], at[names[1]])


def degrees(at, names):
    """By the cosine rule, which the builder does not use."""
    first, vertex, last = names
    a, b, c = (length(at, pair) for pair in (first + vertex, vertex + last, first + last))
    return math.degrees(math.acos(max(-1, (a * a + b * b - c * c) / (2 * a * b))))


@pytest.mark.slow
def test_printed_angles_are_the_drawn_ones():
    printed = [
        (float(angle["text"][:-1]), degrees(at, angle["points"]))
        for spec, at in figures()
        for angle in spec["angles"]
        if angle["text"].endswith("°")
    ]
    assert len(printed) > 150
    for said, drawn in printed:
        assert said == pytest.approx(drawn, abs=0.03)


@pytest.mark.slow
def test_printed_lengths_share_one_scale():
    for spec, at in figures():
        scales = [
            length(at, side["points"]) / float(side["text"].split()[0]) for side in spec["lengths"]
        ]
        assert scales == pytest.approx(scales[:1] * len(scales), rel=1e-3)


def test_right_angle_equal_and_parallel_marks_are_true():
    for spec, at in figures():
        for mark in spec["marks"]:
            if mark["meaning"] == "right angle":
                assert degrees(at, mark["points"]) == pytest.approx(90, abs=0.03)
        for one, other in itertools.combinations(spec["marks"], 2):
            if (one["meaning"], one["count"]) != (other["meaning"], other["count"]):
                continue
            if one["meaning"] == "equal":
                assert abs(length(at, one["points"]) - length(at, other["points"])) < 0.05
            if one["meaning"] == "parallel":
                u, v = (at[m["points"][1]] - at[m["points"][0]] for m in (one, other))
                assert u / np.hypot(*u) == pytest.approx(v / np.hypot(*v), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "on_circle", "tangents"),
    [
        ("incircle", "DEF", ["IDB", "IEC", "IFA"]),
        ("two tangents", "ABD", ["OAC", "OBC"]),
        ("alternate segment", "ABC", ["oAD", "oAE"]),
        ("circumcircle", "ABC", []),
        ("cyclic quadrilateral", "ABCD", []),
    ],
)
def test_circles_pass_through_their_points_and_touch_their_tangents(kind, on_circle, tangents):
    for spec, at in figures(kind):
        [circle] = spec["circles"]
        for name in on_circle:
            assert length(at, circle["centre"] + name) == pytest.approx(circle["radius"], abs=0.05)
        for names in tangents:
            assert degrees(at, names) == pytest.approx(90, abs=0.03)


@pytest.mark.parametrize(("kind", "centre"), [("altitudes", "H"), ("medians", "G")])
def test_three_cevians_meet_in_one_point(kind, centre):
    for _, at in figures(kind):
        for vertex, end in ("AD", "BE", "CF"):
            assert degrees(at, vertex + centre + end) == pytest.approx(180, abs=0.1)


def test_the_description_places_every_letter_and_quotes_every_measure():
    for spec, _ in figures():
        words = geometry.describe(spec)
        for point in filter(lambda point: point["text"], spec["points"]):
            place = re.search(rf"\. {point['text']} is [a-z ]+\((\d+)% across, (\d+)% down", words)
            assert [int(n) * 5.12 for n in place.groups()] == pytest.approx(point["at"], abs=2.6)
        for part in spec["angles"] + spec["lengths"]:
            assert f'"{part["text"]}"' in words
