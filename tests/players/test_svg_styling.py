"""Each form is compared with the plain SVG that the CSS and SVG standards make it equal to."""

import pytest
from PIL import Image, ImageChops

from irg_bench.players.svg.rendering import render
from irg_bench.players.svg.source import UnusableSvg

pytestmark = pytest.mark.slow


def drawn(body, timeout=60):
    return render(f'<svg viewBox="0 0 100 100">{body}</svg>', (100, 100), timeout, whole=True)


def box(attributes=""):
    return f'<rect x="20" y="40" width="40" height="20" {attributes}/>'


def text(attributes="", words="Ab"):
    return f'<text x="5" y="60" {attributes}>{words}</text>'


def css(rules, body=None):
    return f"<style>{rules}</style>{body or box()}"


RED = box('fill="red"')
RING = '<circle cx="50" cy="50" r="30" fill="none" stroke="red" stroke-width="9" {}/>'
ALIKE = {
    "variables": (css(":root{--a:var(--b);--b:red} rect{fill:var(--a)}"), RED),
    "fallback": (box('fill="var(--none, red)"'), RED),
    "variables in a circle": (css("rect{--a:var(--b);--b:var(--a);fill:var(--a,red)}"), RED),
    "variables through use": (
        "<defs><g id='a'>" + box("fill='var(--c)'") + "</g></defs><use href='#a' style='--c:red'/>",
        RED,
    ),
    "import": (css("@import url('a?wght@400;700'); rect{fill:red}"), RED),
    "cascade": (css("rect:last-of-type{fill:red!important}", box('style="fill:blue"')), RED),
    "misspelt colour": (css("rect{fill:red;fill:bleu}"), RED),
    "rgb": (box('fill="rgb(255 0 0 / 50%)"'), box('fill="red" opacity=".5"')),
    "hsl": (box('fill="hsl(120deg 100% 50%)"'), box('fill="lime"')),
    "oklch": (box('fill="oklch(62.8% 0.2577 29.23)"'), RED),
    "name": (box('fill="rebeccapurple"'), box('fill="#639"')),
    "currentcolor": (box('color="red" fill="currentcolor"'), RED),
    "shadow": (
        box('filter="drop-shadow(0 9px 0 rebeccapurple)"'),
        box('filter="drop-shadow(0 9 0 #639)"'),
    ),
    "missing filter": (box('filter="url(#none)"'), box()),
    "background": (css("svg{background:red}", "<g/>"), '<path d="M0 0H100V100H0" fill="red"/>'),
    "geometry": (css("rect{x:20px;y:40px;width:40px;height:20px}", "<rect/>"), box()),
    "translate": (css("rect{transform:translate(10px,5%)}"), box('transform="translate(10 5)"')),
    "rotate": (
        css("rect{transform:rotate(-.25turn);transform-origin:center}"),
        box('transform="rotate(-90 50 50)"'),
    ),
    "own box": (
        css("rect{rotate:90deg;transform-box:fill-box;transform-origin:right top}"),
        box('transform="rotate(90 60 40)"'),
    ),
    "font": (
        css('text{font:600 40px/1.2 "Helvetica Neue",serif}', text()),
        text('font-size="40" font-weight="bold"'),
    ),
    "rem": (text('font-size="3rem"'), text('font-size="48"')),
    "capitals": (text('style="text-transform:uppercase"'), text(words="AB")),
    "baseline": (
        f'<g dominant-baseline="hanging"><g>{text()}</g></g>',
        text('dominant-baseline="hanging"'),
    ),
    "dashes": (
        '<path d="M0 50H99" stroke="red" stroke-dasharray="20px, 60px"/>',
        '<path d="M0 50H20M80 50H99" stroke="red"/>',
    ),
    "ring chart": (
        RING.format('pathLength="100" stroke-dasharray="25 75"'),
        RING.format('stroke-dasharray="47.124 999"'),
    ),
    "fade in": (css("@keyframes a{to{opacity:1}} rect{opacity:0;animation:a 1s forwards}"), box()),
    "grow": (
        '<circle cx="50" cy="50"><animate attributeName="r" to="9" fill="freeze"/></circle>',
        '<circle cx="50" cy="50" r="9"/>',
    ),
    "harmless extras": (
        css(
            "rect{cursor:pointer;transition:all 1s;animation:a 1s infinite} .unused{r:calc(1px)}"
            "rect:hover{transform:rotateY(9deg)} @keyframes a{to{opacity:0}}"
            "@media (prefers-color-scheme:dark){rect{fill:red}}"
        )
        + "<script>alert(1)</script>",
        box(),
    ),
}


@pytest.mark.parametrize(("written", "plain"), ALIKE.values(), ids=ALIKE)
def test_a_drawing_looks_as_it_does_in_a_browser(written, plain):
    expected = drawn(plain)
    assert expected.getextrema() != ((255, 255),) * 3
    difference = ImageChops.difference(drawn(written), expected)
    assert max(most for _, most in difference.getextrema()) <= 2


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (css("rect{width:calc(9px * 2)}"), "calc"),
        (css("rect{clip-path:circle(40%)}"), "clip-path"),
        (css("svg{background:linear-gradient(red,blue)}"), "linear-gradient"),
        (css("rect{transform:rotateY(9deg)}"), "rotateY"),
        (text(words="A 🌳 木"), "characters 木🌳"),
        ('<image href="a.png"/>', "<image>"),
    ],
)
def test_what_cannot_be_drawn_is_named(body, named):
    with pytest.raises(UnusableSvg, match=named):
        drawn(body)


def test_neither_a_style_nor_an_animation_can_link_to_a_file(tmp_path):
    Image.new("RGB", (9, 9), "red").save(file := tmp_path / "target.png")
    image = f"""<svg><image width="9" height="9" style="--a:{file};href:var(--a)">
        <set attributeName="href" to="{file}" fill="freeze"/></image></svg>"""
    assert render(image, (9, 9), 60).getcolors() == [(81, (255, 255, 255))]


def test_variables_that_double_and_a_use_of_itself_end_quickly():
    doubling = "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(99))
    loop = "<g id='a'><use href='#a' style='--c:red'/></g>"
    assert drawn(css(f"rect{{--v0:a;{doubling}fill:var(--v99,red)}}") + loop) == drawn(RED)


def test_a_selector_that_would_take_for_ever_is_stopped():
    with pytest.raises(UnusableSvg, match="more than 2 s"):
        drawn(css("a " + "g " * 20 + "{fill:red}", "<g>" * 60 + "</g>" * 60), timeout=2)
