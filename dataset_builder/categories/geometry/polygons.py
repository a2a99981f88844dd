"""Constructions made of straight lines. Each fills a sketch and says what it shows."""

import math

from dataset_builder.categories.geometry.sketch import Sketch
from dataset_builder.drawing.plane import foot, heading, meet, unit

#: The short sides of right-angled triangles whose long side is exact too.
_LEGS = ((3, 4), (6, 8), (9, 12), (8, 15), (20, 21), (12, 16), (4.5, 6), (15, 20))


def set_triangle(s: Sketch, b: float, c: float, base: float = 10) -> None:
    """Triangle ABC on the base BC, with angles `b` and `c` there."""
    s.put(A=meet(0, heading(b), base, base + heading(180 - c)), B=0, C=base)


def acute_triangle(s: Sketch) -> None:
    b = s.rng.randrange(46, 60, 2)
    set_triangle(s, b, s.rng.randrange(max(62, 112 - b), 76, 2))
    s.rotation = s.rng.choice((0, 0, 180, s.rng.uniform(-40, 40)))


def triangle_angles(s: Sketch) -> str:
    set_triangle(s, s.rng.randint(34, 62), s.rng.randint(50, 100))
    s.rotation = s.rng.uniform(-30, 30)
    s.polygon("ABC")
    s.angles("ABC BCA", "CAB")
    return "triangle {A}{B}{C} with its three angles marked"


def right_triangle(s: Sketch) -> str:
    across, up = s.rng.sample(s.rng.choice(_LEGS), 2)
    s.put(A=up * 1j, B=0, C=across)
    s.rotation = s.rng.choice((0, 0, 180, s.rng.uniform(100, 170)))
    s.polygon("ABC")
    s.right_angles("ABC")
    s.lengths("AB BC CA")
    s.angles(unknown=s.rng.choice(("BCA", "CAB")))
    return "right-angled triangle {A}{B}{C} with the lengths of its sides"


def isosceles(s: Sketch) -> str:
    base = s.rng.randint(44, 70)
    set_triangle(s, base, base)
    s.put(D=5)
    s.rotation = s.rng.choice((0, 180, 90))
    s.polygon("ABC")
    s.lines("AD", 0, dashed=True)
    s.equal("AB AC")
    s.equal("BD DC", 2)
    s.right_angles("ADC")
    s.angles("ABD")
    return "isosceles triangle {A}{B}{C} with its axis of symmetry {A}{D}"


def exterior_angle(s: Sketch) -> str:
    set_triangle(s, s.rng.randint(52, 85), s.rng.randint(42, 62))
    s.put(D=s.rng.uniform(14, 16))
    s.rotation = s.rng.choice((0, 0, 180))
    s.polygon("ABC")
    s.lines("CD")
    s.angles("ABC CAB", "ACD")
    return "triangle {A}{B}{C} with the side {B}{C} extended to {D}"


def transversal(s: Sketch) -> str:
    slope, gap = s.rng.randint(48, 76), s.rng.uniform(1.6, 2.2)
    top = meet(0, heading(slope), gap * 1j, gap * 1j + 1)
    s.put(A=-5 + gap * 1j, B=5 + gap * 1j, C=-5 - gap * 1j, D=5 - gap * 1j, E=top, F=-top)
    s.put(g=top * 2.2, h=-top * 2.2)
    s.rotation = s.rng.choice((0, 0, 90, s.rng.uniform(-25, 25)))
    s.lines("AB CD")
    s.lines("gh", 0)
    s.parallel("AE CF")
    s.angles(s.rng.choice(("gEB", "BEF", "AEF")), s.rng.choice(("EFD", "CFE", "hFD")))
    return "parallel lines {A}{B} and {C}{D} cut by a transversal at {E} and {F}"


def crossing_lines(s: Sketch) -> str:
    arm = heading(s.rng.randint(42, 78))
    s.put(A=-5, B=5, C=-arm * s.rng.uniform(4, 5), D=arm * s.rng.uniform(4, 5), O=0)
    s.rotation = s.rng.uniform(0, 180)
    s.lines("AB")
    s.lines("CD", 0)
    s.angles("BOD", "AOC DOA")
    return "two straight lines, {A}{B} and {C}{D}, crossing at {O}"


def parallelogram(s: Sketch) -> str:
    side, base = s.rng.randint(6, 9) * heading(s.rng.randint(52, 76)), s.rng.randint(8, 12)
    s.put(A=0, B=base, C=base + side, D=side)
    s.polygon("ABCD")
    s.parallel("AB DC")
    s.parallel("AD BC", 2)
    s.angles("DAB", s.rng.choice(("ABC", "BCD")))
    s.lengths("AB AD")
    return "parallelogram {A}{B}{C}{D}"


def trapezium(s: Sketch) -> str:
    height, left, top = s.rng.randint(6, 10), s.rng.randint(3, 4), s.rng.randint(4, 7)
    s.put(A=0, B=left + top + s.rng.randint(1, 4), C=complex(left + top, height))
    s.put(D=complex(left, height), E=left)
    s.rotation = s.rng.choice((0, 0, 180))
    s.polygon("ABCD")
    s.lines("DE", 0, dashed=True)
    s.right_angles("DEB")
    s.lengths("DC DE AE EB")
    return "trapezium {A}{B}{C}{D} with its height {D}{E}"


def regular_polygon(s: Sketch) -> str:
    sides, word = s.rng.choice(((5, "pentagon"), (6, "hexagon"), (8, "octagon")))
    names = "ABCDEFGH"[:sides]
    s.put(O=0, **{name: heading(360 * i / sides) for i, name in enumerate(names)})
    s.rotation = 90 + 180 / sides * s.rng.randrange(2 * sides)
    s.polygon(names)
    s.shade("AOB", 1)
    s.lines("OA OB", 0)
    s.angles("AOB", "CDE")
    return f"regular {word} " + "".join(f"{{{name}}}" for name in names) + " with centre {O}"


def altitudes(s: Sketch) -> str:
    acute_triangle(s)
    a, b, c = s["A"], s["B"], s["C"]
    s.put(D=foot(a, b, c), E=foot(b, c, a), F=foot(c, a, b))
    s.put(H=meet(a, s["D"], b, s["E"]))
    s.polygon("ABC")
    s.lines("AD BE CF", 0, dashed=s.rng.random() < 0.5)
    s.right_angles("ADB BEA CFB")
    s.angles("BHD")
    return "triangle {A}{B}{C} with its three altitudes meeting at {H}"


def medians(s: Sketch) -> str:
    acute_triangle(s)
    a, b, c = s["A"], s["B"], s["C"]
    s.put(D=(b + c) / 2, E=(c + a) / 2, F=(a + b) / 2, G=(a + b + c) / 3)
    s.polygon("ABC")
    s.shade(s.rng.choice(("BGD", "AGE", "BGC")), 1)
    s.lines("AD BE CF", 0)
    for count, halves in enumerate(("BD DC", "CE EA", "AF FB"), 1):
        s.equal(halves, count)
    return "triangle {A}{B}{C} with its three medians meeting at {G}"


def bisector(s: Sketch) -> str:
    set_triangle(s, s.rng.randrange(64, 86, 2), s.rng.randrange(38, 52, 2))
    a, b, c = s["A"], s["B"], s["C"]
    s.put(D=meet(b, b + unit(a - b) + unit(c - b), a, c))
    s.put(E=foot(s["D"], b, c))
    s.rotation = s.rng.uniform(-25, 25)
    s.polygon("ABC")
    s.lines("BD", 0)
    s.lines("DE", 2, dashed=True)
    s.right_angles("DEB")
    s.angles("ABD DBC ACB", "BAC")
    return "triangle {A}{B}{C} in which {B}{D} bisects the angle at {B}"


def similar_triangles(s: Sketch) -> str:
    near, far = s.rng.randint(4, 7), s.rng.randint(3, 5)
    apex, b = s.rng.randint(46, 66), s.rng.randint(50, 68)
    set_triangle(s, b, 180 - apex - b)
    set_triangle(s, b, 180 - apex - b, 10 * (near + far) / abs(s["A"]))
    a, share = s["A"], near / (near + far)
    s.put(D=a + (s["B"] - a) * share, E=a + (s["C"] - a) * share)
    s.rotation = s.rng.choice((0, 0, 180, 90))
    s.polygon("ABC")
    s.shade("ADE", 1)
    s.lines("DE", 0)
    s.parallel("DE BC")
    s.lengths("AD DB")
    s.angles("BAC ABC", "AED")
    return "triangle {A}{B}{C} cut by {D}{E}, which is parallel to {B}{C}"


def kite(s: Sketch) -> str:
    top, bottom = s.rng.randint(42, 56), s.rng.randint(28, 36)
    s.put(A=1j / math.tan(math.radians(top)), B=1, C=-1j / math.tan(math.radians(bottom)))
    s.put(D=-1, E=0)
    s.rotation = s.rng.choice((0, 90, 180, s.rng.uniform(20, 70)))
    s.polygon("ABCD")
    s.lines("AC BD", 0, dashed=True)
    s.equal("AB AD")
    s.equal("CB CD", 2)
    s.right_angles("AEB")
    s.angles("DAE EBC", "DCE")
    return "kite {A}{B}{C}{D} with its diagonals crossing at {E}"


def pythagoras(s: Sketch) -> str:
    first, second = s.rng.sample(s.rng.choice(_LEGS), 2)
    corner = math.degrees(math.atan2(first, second))
    set_triangle(s, corner, 90 - corner, math.hypot(first, second))
    a, b, c = s["A"], s["B"], s["C"]
    for tone, (p, q, names) in enumerate(((b, a, "BAde"), (a, c, "ACfg"), (c, b, "CBhk"))):
        s.put(**{names[2]: q + (q - p) * 1j, names[3]: p + (q - p) * 1j})
        s.polygon(names, tone, shaded=1)
    s.rotation = s.rng.choice((0, -corner, 90 - corner)) + s.rng.choice((0, 0, 180))
    s.right_angles("BAC")
    s.lengths("de fg hk")
    return "right-angled triangle {A}{B}{C} with a square on each side"


def zigzag(s: Sketch) -> str:
    upper, lower = s.rng.randint(34, 58), s.rng.randint(34, 58)
    e, g = 3.4 * heading(upper), 3.4 * heading(-lower)
    s.put(A=complex(-3, e.imag), B=complex(5, e.imag), C=complex(-3, g.imag))
    s.put(D=complex(5, g.imag), E=e, F=0, G=g)
    s.rotation = s.rng.choice((0, 0, 90, s.rng.uniform(-20, 20)))
    s.lines("AB CD")
    s.lines("EF FG", 0)
    s.parallel("AE CG")
    s.angles("AEF CGF", "EFG")
    return "parallel lines {A}{B} and {C}{D} joined by the bent line {E}{F}{G}"


def bow_tie(s: Sketch) -> str:
    a, b = s.rng.randint(46, 66), s.rng.randint(46, 66)
    set_triangle(s, a, b)
    apex, ratio = s["A"], s.rng.uniform(0.55, 0.8)
    s.put(D=apex + (apex - s["B"]) * ratio, E=apex + (apex - s["C"]) * ratio)
    s.rotation = s.rng.choice((0, 90, 180, s.rng.uniform(20, 70)))
    s.shade("ABC")
    s.shade("ADE", 1)
    s.lines("BD CE BC ED")
    s.parallel("BC ED")
    s.angles("ABC ACB", "ADE")
    return "two similar triangles, {A}{B}{C} and {A}{D}{E}, meeting tip to tip at {A}"
