"""Constructions with circles. Each fills a sketch and says what it shows."""

import math

from dataset_builder.categories.geometry.polygons import acute_triangle
from dataset_builder.categories.geometry.sketch import Sketch
from dataset_builder.drawing.plane import foot, heading, meet, unit


def _on_circle(s: Sketch, centre: str = "O", **degrees: float) -> None:
    """Points on the unit circle, which is drawn and turned at random."""
    s.put(**{centre: 0j}, **{name: heading(angle) for name, angle in degrees.items()})
    s.circle(centre, next(iter(degrees)))
    s.rotation = s.rng.uniform(0, 360)


def _even(s: Sketch, low: int, high: int) -> int:
    """Arcs of an even size keep the angles at the circumference whole."""
    return s.rng.randrange(low, high + 1, 2)


def sector(s: Sketch) -> str:
    radius = s.rng.randint(4, 15)
    s.put(O=0, A=radius, B=radius * heading(s.rng.randrange(50, 140, 5)))
    s.rotation = s.rng.choice((0, s.rng.uniform(0, 360)))
    s.circle("O", "AB", 0, shaded=1)
    s.lines("OA OB")
    s.angles("AOB")
    s.lengths("OA")
    return "sector {A}{O}{B} of a circle with centre {O}"


def inscribed_angle(s: Sketch) -> str:
    half = s.rng.randint(40, 68)
    _on_circle(s, A=-half, B=half, C=180 + s.rng.randint(-22, 22))
    s.lines("CA CB")
    s.lines("OA OB", 0)
    s.angles("AOB ACB")
    return "a circle with an angle at the centre {O} and one at {C} on the same arc {A}{B}"


def semicircle(s: Sketch) -> str:
    s.put(A=-1, B=1, C=heading(_even(s, 56, 80)), O=0)
    s.rotation = s.rng.choice((0, 180, s.rng.uniform(20, 60)))
    s.circle("O", "BA", 0)
    s.polygon("ABC")
    s.right_angles("ACB")
    s.angles("CAB", "ABC")
    return "triangle {A}{B}{C} inscribed in a semicircle with diameter {A}{B} and centre {O}"


def tangent(s: Sketch) -> str:
    _on_circle(s, A=0)
    s.put(B=1 + 1j * math.tan(math.radians(s.rng.randint(50, 60))), c=1 - 1j)
    s.lines("cB", 0)
    s.lines("OA OB")
    s.right_angles("OAB")
    s.angles("AOB", "ABO")
    return "a circle with centre {O} and the tangent from {B} that touches it at {A}"


def chord(s: Sketch) -> str:
    across, down = s.rng.choice(((4, 3), (3, 4), (8, 6), (15, 8), (21, 20), (12, 9), (12, 5)))
    s.put(O=0, A=complex(-across, -down), B=complex(across, -down), C=-down * 1j)
    s.rotation = s.rng.choice((0, 180, s.rng.uniform(0, 360)))
    s.circle("O", "A", shaded=0.6)
    s.lines("AB", 0)
    s.lines("OA")
    s.lines("OC", dashed=True)
    s.right_angles("OCB")
    s.equal("AC CB")
    s.lengths("OA OC")
    return "a circle with centre {O}, a chord {A}{B} and the perpendicular {O}{C} that halves it"


def incircle(s: Sketch) -> str:
    acute_triangle(s)
    a, b, c = s["A"], s["B"], s["C"]
    centre = meet(a, a + unit(b - a) + unit(c - a), b, b + unit(a - b) + unit(c - b))
    s.put(I=centre, D=foot(centre, b, c), E=foot(centre, c, a), F=foot(centre, a, b))
    s.polygon("ABC", shaded=0.4)
    s.circle("I", "D", 0, shaded=0.7)
    s.lines("ID IE IF", 0, dashed=True)
    s.right_angles("IDC IEA IFB")
    s.angles("ABC", "FID")
    return "triangle {A}{B}{C} with its inscribed circle, centre {I}, touching at {D}, {E} and {F}"


def circumcircle(s: Sketch) -> str:
    first, second = _even(s, 100, 124), _even(s, 104, 130)
    _on_circle(s, A=0, B=first, C=first + second)
    s.put(D=(s["A"] + s["B"]) / 2, E=(s["B"] + s["C"]) / 2)
    s.polygon("ABC")
    s.lines("OD OE", 0, dashed=True)
    s.right_angles("ODB OEC")
    s.equal("AD DB")
    s.equal("BE EC", 2)
    s.angles("BAC")
    return "triangle {A}{B}{C} in its circumscribed circle, whose centre is {O}"


def two_tangents(s: Sketch) -> str:
    half = s.rng.randint(58, 68)
    _on_circle(s, A=half, B=-half, D=180 + s.rng.randint(-25, 25))
    s.put(C=1 / math.cos(math.radians(half)))
    s.lines("CA CB", 0)
    s.lines("OA OB", dashed=True)
    s.lines("DA DB")
    s.right_angles("OAC OBC")
    s.equal("CA CB")
    s.angles("ACB", "ADB")
    return "a circle with centre {O} and two tangents from {C} that touch it at {A} and {B}"


def cyclic_quadrilateral(s: Sketch) -> str:
    _on_circle(s, "o", A=0, B=_even(s, 66, 104), C=_even(s, 166, 200), D=_even(s, 256, 290))
    s.put(E=s["C"] + unit(s["C"] - s["B"]) * 0.7)
    s.polygon("ABCD")
    s.lines("CE", 0)
    s.angles("DAB ABC", "CDA DCE")
    return "quadrilateral {A}{B}{C}{D} inscribed in a circle, with {B}{C} extended to {E}"


def crossing_chords(s: Sketch) -> str:
    _on_circle(s, "o", A=0, B=_even(s, 76, 104), C=_even(s, 160, 200), D=_even(s, 266, 290))
    s.put(E=meet(s["A"], s["C"], s["B"], s["D"]))
    s.shade("ABE")
    s.shade("CDE", 1)
    s.lines("AC BD", 0)
    s.lines("AB CD")
    s.angles("BAC ABD", "BDC")
    return "a circle whose chords {A}{C} and {B}{D} cross at {E}"


def alternate_segment(s: Sketch) -> str:
    _on_circle(s, "o", A=0, B=_even(s, 100, 136), C=-_even(s, 96, 130))
    s.put(D=1 + 1.25j, E=1 - 1.25j)
    s.rotation = s.rng.choice((270, 270, 90, 0, s.rng.uniform(0, 360)))
    s.polygon("ABC")
    s.lines("DE", 0)
    s.angles("DAB ABC", "ACB")
    return "triangle {A}{B}{C} inscribed in a circle, with the tangent {D}{E} at {A}"


def two_circles(s: Sketch) -> str:
    near, far = s.rng.randint(28, 36), s.rng.randint(38, 48)
    top = meet(0, heading(near), 1, 1 + heading(180 - far))
    s.put(A=0, B=1, C=top, D=top.conjugate())
    s.rotation = s.rng.uniform(15, 75) + s.rng.choice((0, 180))
    s.circle("A", "C", 0, shaded=0)
    s.circle("B", "C", 2, shaded=0)
    s.polygon("ACBD", shaded=1)
    s.lines("AB", 1, dashed=True)
    s.equal("AC AD")
    s.equal("BC BD", 2)
    return "two circles with centres {A} and {B} that cross at {C} and {D}"
