"""Puts a diagram into words."""

from collections.abc import Iterator

from dataset_builder.categories.charts.look import listed
from dataset_builder.categories.diagram import layout
from dataset_builder.category import Spec
from dataset_builder.drawing import plane


def describe(spec: Spec) -> str:
    title = f', titled "{spec["title"]}" at the top' if spec["title"] else ""
    links = "arrows" if spec["edges"][0]["arrow"] else "lines"
    return " ".join(
        [
            f"{_one(spec['kind']).capitalize()} with {len(spec['nodes'])} nodes and "
            f"{len(spec['edges'])} {spec['ink']} {links} on {spec['background']}{title}.",
            *_nodes(spec),
            *(_edge(spec, edge) for edge in spec["edges"]),
        ]
    )


def name(spec: Spec, node: Spec) -> str:
    """A node by its label, and by its place too where another has the same label."""
    text = '"' + node["text"].replace("\n", " ") + '"'
    twins = sum(other["text"] == node["text"] for other in spec["nodes"]) > 1
    return f"{text} {plane.coordinates(complex(*node['at']))}" if twins else text


def _one(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _nodes(spec: Spec) -> Iterator[str]:
    groups: dict[tuple[str, str], list[Spec]] = {}
    for node in spec["nodes"]:
        groups.setdefault((node["fill"], node["shape"]), []).append(node)
    for (fill, shape), nodes in groups.items():
        width = plane.percent(sum(node["size"][0] for node in nodes) / len(nodes))
        texts = listed(
            f'"{" ".join(node["text"].split())}" {plane.whereabouts(complex(*node["at"]))}'
            for node in nodes
        )
        if len(nodes) == 1:
            yield f"{_one(f'{fill} {shape}').capitalize()}, {width} wide, reads {texts}."
        else:
            shapes = shape + ("es" if shape.endswith("box") else "s")
            yield f"{fill.capitalize()} {shapes}, about {width} wide, read {texts}."


def _edge(spec: Spec, edge: Spec) -> str:
    source, target = layout.ends(spec, edge)
    noun = "arrow" if edge["arrow"] else "line"
    label = f' labelled "{edge["text"]}"' if edge["text"] else ""
    path = layout.route(spec, edge)
    middle = complex(path[len(path) // 2])
    if source is target:
        side = _direction(middle - layout.box(source)[0])
        return f"An arrow{label} loops {side} from {name(spec, source)} back to itself."
    course = ""
    if edge["bend"]:
        course = f", bowed {_direction(middle - (path[0] + path[-1]) / 2)}"
    elif edge["via"]:
        turns = [z for z in (complex(*z) for z in edge["via"]) if abs(path - z).min() < 1]
        legs = zip([path[0], *turns], [*turns, path[-1]], strict=True)
        course = ", going " + ", then ".join(_direction(b - a) for a, b in legs)
    ends = f"from {name(spec, source)} to {name(spec, target)}"
    return f"{_one(noun).capitalize()}{label} runs {ends}{course}."


def _direction(step: complex) -> str:
    if abs(step.real) > abs(step.imag):
        return "right" if step.real > 0 else "left"
    return "down" if step.imag > 0 else "up"
