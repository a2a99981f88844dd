"""The situations that function graphs show, as a textbook would set them."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from dataset_builder.categories.charts.curves import curve, point_on
from dataset_builder.category import Spec

Point = tuple[float, float]


@dataclass(frozen=True)
class Exercise:
    titles: tuple[str, ...]
    curves: list[Spec]
    points: list[Point]
    #: Further x values that the window must show.
    reach: tuple[float, ...] = ()
    guides: list[tuple[str, float]] = field(default_factory=list)
    #: The shaded region's ceiling, floor, and left and right ends.
    area: tuple[Spec, Spec, float, float] | None = None
    open_points: list[Point] = field(default_factory=list)
    angles: bool = False


def _either(rng: random.Random, *sizes: float) -> float:
    return rng.choice(sizes) * rng.choice((-1, 1))


def _on(shape: Spec, *xs: float) -> list[Point]:
    return [point_on(shape, x) for x in xs]


def _through(first: Point, second: Point) -> Spec:
    slope = (second[1] - first[1]) / (second[0] - first[0])
    return curve("line", slope, k=first[1] - slope * first[0])


def line(rng: random.Random) -> Exercise:
    slope, root = _either(rng, 0.5, 1, 1.5, 2, 3), _either(rng, 2, 4)
    shape = curve("line", slope, k=-slope * root)
    return Exercise(("A linear function", "Intercepts"), [shape], _on(shape, 0, root))


def parabola(rng: random.Random) -> Exercise:
    a, h = _either(rng, 0.5, 1, 2), rng.randint(-3, 3)
    shape = curve("parabola", a, h, -math.copysign(rng.randint(1, 5), a))
    titles = ("A quadratic function", "Turning point")
    return Exercise(titles, [shape], _on(shape, h), (h - 3, h + 3))


def wave(rng: random.Random) -> Exercise:
    family, b = rng.choice(("sine", "cosine")), rng.choice((1, 1, 2))
    shape = curve(family, _either(rng, 1, 2, 3), k=rng.choice((0, 0, 1, -1)), b=b)
    peak = math.pi / b / (2 if family == "sine" else 1)
    titles = ("A periodic function", "Amplitude and period")
    return Exercise(titles, [shape], _on(shape, peak), angles=True)


def exponential(rng: random.Random) -> Exercise:
    b = rng.choice((1, -1))
    shape = curve("exponential", rng.choice((1, 2, 3)), k=rng.randint(-3, 2), b=b)
    titles = ("Exponential growth" if b > 0 else "Exponential decay",)
    return Exercise(titles, [shape], _on(shape, 0, 2 * b), (-3 * b,))


def absolute(rng: random.Random) -> Exercise:
    a, h = _either(rng, 0.5, 1, 2), _either(rng, 1, 2, 3)
    shape = curve("absolute", a, h, -math.copysign(rng.randint(1, 4), a))
    return Exercise(
        ("Absolute value", "The modulus function"), [shape], _on(shape, h), (h - 4, h + 4)
    )


def root(rng: random.Random) -> Exercise:
    h = rng.randint(-5, 2)
    shape = curve("root", _either(rng, 1, 2, 3), h, rng.randint(-2, 3))
    return Exercise(("A square-root function",), [shape], _on(shape, h, h + 4), (h + 7,))


def logarithm(rng: random.Random) -> Exercise:
    h = rng.randint(-3, 1)
    shape = curve("logarithm", rng.choice((1, 2, -1)), h, rng.randint(0, 2))
    return Exercise(("A logarithmic function",), [shape], _on(shape, h + 2, h + 8), (h,))


def logistic(rng: random.Random) -> Exercise:
    h = rng.randint(2, 6)
    shape = curve("logistic", rng.choice((4, 6, 8, 10)), h)
    titles = ("Logistic growth", "Point of inflection")
    return Exercise(titles, [shape], _on(shape, h), (h + 5,), [("y", shape["a"])])


def intersection(rng: random.Random) -> Exercise:
    shape, ends = _chord(rng)
    titles = ("Points of intersection", "Solving by graph")
    return Exercise(titles, [shape, _through(*ends)], ends)


def area_between(rng: random.Random) -> Exercise:
    shape, ends = _chord(rng)
    chord = _through(*ends)
    area = (shape, chord, ends[0][0], ends[1][0])
    titles = ("Area between two graphs", "An enclosed region")
    return Exercise(titles, [shape, chord], [*ends], area=area)


def _chord(rng: random.Random) -> tuple[Spec, list[Point]]:
    a, h = _either(rng, 0.5, 1), rng.randint(-2, 2)
    shape = curve("parabola", a, h, -math.copysign(rng.randint(1, 4), a))
    left, right = rng.choice(((1, 3), (3, 1), (2, 3), (3, 2), (1, 2), (2, 1)))
    return shape, _on(shape, h - left, h + right)


def tangent(rng: random.Random) -> Exercise:
    a, h, away = _either(rng, 0.25, 0.5), rng.randint(-2, 2), _either(rng, 2)
    shape = curve("parabola", a, h, _either(rng, 1, 2, 3))
    x, y = point_on(shape, h + away)
    touching = _through((x, y), (x + 1, y + 2 * a * away))
    titles = ("Tangent to a curve", "Gradient at a point")
    return Exercise(titles, [shape, touching], _on(shape, x, h), (h - 4, h + 4))


def asymptotes(rng: random.Random) -> Exercise:
    a, h, k = _either(rng, 2, 4), _either(rng, 1, 2, 3), _either(rng, 1, 2, 3)
    shape = curve("reciprocal", a, h, k)
    titles, guides = ("A rational function", "Asymptotes"), [("x", h), ("y", k)]
    return Exercise(titles, [shape], _on(shape, h - 1, h + 1), (h - 4, h + 4), guides)


def two_waves(rng: random.Random) -> Exercise:
    fast, slow = rng.sample((1, 2), 2)
    first = curve("sine", _either(rng, 2, 3), b=fast)
    second = curve("cosine", _either(rng, 1, 1.5), k=rng.choice((0, 1, -1)), b=slow)
    points = _on(first, math.pi / 2 / fast) + _on(second, math.pi)
    return Exercise(("Two waves", "Sine and cosine"), [first, second], points, angles=True)


def turning_points(rng: random.Random) -> Exercise:
    if rng.random() < 0.5:
        shape, xs = curve("cubic", _either(rng, 0.5, 1, 1.5), k=rng.randint(-2, 2)), [-1, 1, 2]
    else:
        shape, xs = curve("quartic", _either(rng, 2, 3, 4), k=_either(rng, 1, 2)), [-1, 0, 1]
    titles = ("Maxima and minima", "A polynomial")
    return Exercise(titles, [shape], _on(shape, *xs))


def piecewise(rng: random.Random) -> Exercise:
    left, right = rng.randint(-3, -1), rng.randint(1, 3)
    shapes = [
        curve("line", _either(rng, 0.5, 1), k=rng.randint(-3, 3)),
        curve("parabola", _either(rng, 0.5, 1), k=_either(rng, 1, 2, 3)),
        curve("line", 0, k=_either(rng, 2, 3, 4)),
    ]
    for shape, domain in zip(shapes, ([-9, left], [left, right], [right, 9]), strict=True):
        shape["domain"] = domain
    closed, hollow = _on(shapes[1], left, right), _on(shapes[0], left) + _on(shapes[2], right)
    titles = ("A piecewise function", "Jump discontinuities")
    return Exercise(titles, shapes, closed, (left - 2, right + 2), open_points=hollow)


def area_under(rng: random.Random) -> Exercise:
    h = rng.randint(2, 5)
    shape = curve("bell", rng.randint(3, 8), h)
    left, right = rng.choice(((-1, 1), (0, 2), (-2, 0), (-1, 2), (-2, 1)))
    area = (shape, curve("line", 0), h + left, h + right)
    titles = ("Area under a curve", "A definite integral")
    return Exercise(titles, [shape], _on(shape, h), (h - 3, h + 3), [("x", h)], area)


def inverses(rng: random.Random) -> Exercise:
    shift = rng.randint(-3, 0)
    shapes = [curve("exponential", k=shift), curve("logarithm", h=shift), curve("line")]
    x, y = point_on(shapes[0], 3)
    titles = ("Inverse functions", "Reflection in a line")
    return Exercise(titles, shapes, [(x, y), (y, x)], (shift - 2,))


def translation(rng: random.Random) -> Exercise:
    family, a = rng.choice(("parabola", "absolute")), _either(rng, 1, 2)
    moves = [
        (0, 0),
        (rng.randint(-5, -3), _either(rng, 2, 3)),
        (rng.randint(3, 5), _either(rng, 1, 4)),
    ]
    shapes = [curve(family, a, h, k) for h, k in moves]
    titles = ("Translating a graph", "A family of curves")
    return Exercise(titles, shapes, list(moves[1:]), (moves[1][0] - 1, moves[2][0] + 1))


Setter = Callable[[random.Random], Exercise]
EASY: tuple[Setter, ...] = (parabola, wave, line, exponential, absolute, root, logistic, logarithm)
HARD: tuple[Setter, ...] = (
    *(intersection, asymptotes, two_waves, area_under, turning_points),
    *(piecewise, tangent, inverses, area_between, translation),
)
