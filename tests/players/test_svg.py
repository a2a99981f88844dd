import base64
import contextlib
import io
import multiprocessing
import sys
from xml.etree import ElementTree

import pytest
import resvg_py
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from irg_bench.errors import InputError
from irg_bench.messages import DrawRequest, Reply, Usage
from irg_bench.players.backend import CallFailed
from irg_bench.players.registry import make_backend
from irg_bench.players.specs import parse_spec
from irg_bench.players.svg import child as svg_child
from irg_bench.players.svg import generator as svg
from irg_bench.players.svg.rendering import render
from irg_bench.players.svg.source import UnusableSvg, find_svg, safe_svg

pytestmark = pytest.mark.slow

RED, WHITE, GREEN = (255, 0, 0), (255, 255, 255), (0, 255, 0)
HALF = '<rect width="50" height="100" fill="red"/>'
NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def document(body=HALF, attributes=f'{NAMESPACES} viewBox="0 0 100 100"'):
    return f"<svg {attributes}>{body}</svg>"


def drawn(reply, size=(200, 200), timeout=60):
    return render(find_svg(reply), size, timeout)


def colours(image):
    return {colour for _, colour in image.convert("RGB").getcolors(2**24)}


def data_uri(kind, data):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@pytest.mark.parametrize(
    "reply",
    [
        f"Here is the <svg> you asked for:\n```xml\n{document()}\n```\nSave the <svg>...</svg>.",
        f"<think>{document('<circle/>')}</think>{document()}<think>{document('<g/>')}</think>",
        f"Before:\n{document('<circle/>')}\nAfter:\n{document()}",
        f'<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE svg PUBLIC "a" "b">{document()}',
        document(attributes='width="100px" height="100px"'),
        document('<rect width="100" height="200" fill="red"/>', ""),
        document(attributes='width="100%" height="100%" viewbox="0 0 100 100"'),
        document(
            f"<defs><g id='a'>{HALF}</g></defs><use xlink:href='#a'/>", "viewBox='0 0 100 100'"
        ),
        document(f"<!-- left -- half --><title>R&D, x < 5, &deg;C&nbsp;&no;</title>{HALF}"),
        document(f"<style><![CDATA[ svg > rect {{fill: red}} ]]></style>{HALF.replace('red', '')}"),
        document(f'<svg width="100" height="100">{HALF}</svg><ink:view ink:zoom="2"/>'),
    ],
)
def test_svg_is_drawn_as_models_really_write_it(reply):
    image = drawn(reply)
    assert image.size == (200, 200)
    assert (image.getpixel((95, 195)), image.getpixel((105, 5))) == (RED, WHITE)


def test_entities_and_stray_marks_become_the_characters_meant():
    cleaned = safe_svg(document("<text>R&D &amp; x < 5&deg; &#960; &lt;b&gt; &no;</text>"), (9, 9))
    assert ElementTree.fromstring(cleaned)[0].text == "R&D & x < 5° π <b> &no;"


def test_a_drawing_keeps_its_proportions_and_its_background():
    image = drawn(document(), (200, 100))
    assert [image.getpixel((x, 50)) for x in (45, 55, 95, 105)] == [WHITE, RED, RED, WHITE]
    assert colours(drawn(document("<g/>", 'style="background: #f00"'))) == {RED}


def test_text_is_drawn_in_any_family_and_unit():
    def width(font):
        left, _, right, _ = ImageOps.invert(
            drawn(document(f"<text y='50' {font}>iiii</text>"))
        ).getbbox()
        return right - left

    sans = width("font-family='sans-serif'")
    assert width("font-family='No Such Font' font-size='12pt'") == width("") == sans
    assert sans < width("font-family='serif'") < width("style='font-family: \"Courier New\"'")


def label(words, font):
    return drawn(document(f"<text y='50' font-size='12' {font}>{words}</text>"), (400, 400))


@pytest.mark.parametrize(
    ("named", "family"),
    [("Times New Roman, serif", "STIXGeneral"), ("STIX", "STIXGeneral"), ("serif", "DejaVu Serif")],
)
def test_text_is_as_wide_as_in_the_font_of_the_targets(named, family):
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    expected = TextPath((0, 0), "Checked mill", 48, FontProperties(family=family)).get_extents()
    left, _, right, _ = ImageOps.invert(label("Checked mill", f"font-family='{named}'")).getbbox()
    assert right - left == pytest.approx(expected.width, abs=4)


@pytest.mark.parametrize(
    "font",
    ["font-family='serif' dx='0 1'", "font-family='Times' font-style='italic' font-weight='bold'"],
)
def test_a_missing_glyph_changes_only_itself(font):
    plain, ticked = label("Checked", font), label("Checked ✓", font)
    word = ImageOps.invert(plain).getbbox()
    assert ticked.crop(word) == plain.crop(word)
    assert ImageOps.invert(ticked).getbbox()[2] > word[2] + 30
    assert ticked != label("Checked ✗", font)  # and it is no empty box


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I would draw a house.", "no SVG"),
        (f"<think>{document()}", "no SVG"),
        (document()[:-6], "no closing"),
        (document("<g><rect></g>"), "mismatched tag, near .*<rect></g>"),
        (document("<g>" * 5000 + "</g>" * 5000), "cannot be rendered"),
    ],
    ids=range(5),
)
def test_an_unusable_reply_says_why(reply, reason):
    with pytest.raises(UnusableSvg, match=reason):
        drawn(reply)


@pytest.fixture
def secret(tmp_path):
    Image.new("RGB", (100, 100), GREEN).save(tmp_path / "target.png")
    (tmp_path / "target.svg").write_text(document('<rect width="99" height="99" fill="lime"/>'))
    return tmp_path / "target.png"


SQUARE = 'width="100" height="100"'


@pytest.mark.parametrize(
    "body",
    [
        f'<image href="PATH.png" {SQUARE}/>',
        f'<image xlink:href="PATH.svg" {SQUARE}/>',
        f'<image xmlns:q="http://www.w3.org/1999/xlink" q:href="PATH.png" {SQUARE}/>',
        f'<image href="PATH&#46;png" {SQUARE}/>',
        f'<filter id="f"><feImage href="PATH.png"/></filter><rect {SQUARE} filter="url(#f)"/>',
    ],
)
def test_files_that_resvg_would_read_are_not_drawn(secret, body):
    source = document(body.replace("PATH", str(secret.with_suffix(""))))
    unguarded = Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg_string=source)))
    assert GREEN in colours(unguarded)
    assert GREEN not in colours(drawn(source))


def test_nor_are_files_named_by_entities_styles_or_nested_documents(secret):
    nested = document(f'<image href="{secret}" {SQUARE}/>').encode()
    body = f"""<image href="&x;" {SQUARE}/><image href="{data_uri("svg+xml", nested)}" {SQUARE}/>
        <image href="{data_uri("png", nested)}" {SQUARE}/><image href="#/../{secret}" {SQUARE}/>
        <style>@import url({secret}); image {{ href: {secret} }}</style>
        <image style="href: {secret}" {SQUARE}/><use href="{secret.with_suffix(".svg")}"/>"""
    assert colours(drawn(f'<!DOCTYPE svg [<!ENTITY x "{secret}">]>{document(body)}')) == {WHITE}


def test_a_raster_written_into_the_svg_is_drawn(secret):
    body = f'<image href="{data_uri("png", secret.read_bytes())}" {SQUARE}/>'
    assert colours(drawn(document(body))) == {GREEN}


PIECES = ["<svg>", "</svg>", "<g>", "</g>", "<image", " href='", " a:href='", "/x", "#a", "'", "/>"]
PIECES += ["&", "&#0;", "&lt;", "<!--", "-->", "<![CDATA[", "]]>", "<", "\ud800", "<style>", "<?"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_any_reply_is_refused_or_well_formed_with_no_outside_link(body):
    with contextlib.suppress(UnusableSvg):
        root = ElementTree.fromstring(safe_svg(find_svg(document(body)), (9, 9)))
        assert all(element.get("href", "#").startswith("#") for element in root.iter())


def test_a_drawing_that_would_take_for_ever_is_stopped():
    noise = '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="9999999"/></filter>'
    with pytest.raises(UnusableSvg, match="more than 2 s"):
        drawn(document(f'{noise}<rect {SQUARE} filter="url(#f)"/>'), timeout=2)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux bounds a process's memory")
def test_a_drawing_that_would_fill_the_memory_is_stopped():
    tile = '<pattern id="p" width="15000" height="15000" patternUnits="userSpaceOnUse">'
    with pytest.raises(UnusableSvg, match="too much memory"):
        drawn(document(f'{tile}{HALF}</pattern><rect {SQUARE} fill="url(#p)"/>'))


def test_a_broken_renderer_is_not_blamed_on_the_model(monkeypatch, tmp_path):
    monkeypatch.setattr(svg_child, "__file__", str(tmp_path / "gone.py"))
    with pytest.raises(CallFailed, match="renderer stopped"):
        drawn(document())


def test_rendering_works_in_a_daemonic_process():
    with multiprocessing.get_context("spawn").Pool(1) as daemons:
        assert RED in colours(daemons.apply(render, (document(), (8, 8), 60)))


ASKED, REPLIES = [], []


def scripted(request):
    ASKED.append(request)
    return REPLIES.pop(0)


def generator(*replies, options=""):
    ASKED.clear()
    REPLIES[:] = replies
    return make_backend(parse_spec(f"svg:python:{__name__}:scripted,{options}"), "draw")


@pytest.mark.parametrize("shown", [True, False])
def test_the_model_revises_its_own_source(shown):
    raw = f"Sure!\n```svg\n{document()}\n```"
    options = f"svg.show_previous={str(shown).lower()}"
    backend = generator(Reply(raw, usage=Usage(output_tokens=9)), raw, options=options)
    first = backend(DrawRequest(prompt="A $5 flag", size=(64, 48), seed=3))
    assert (first.text, first.usage.output_tokens, first.image.size) == (raw, 9, (64, 48))
    backend(
        DrawRequest(prompt="Wider", previous=first.image, previous_text=raw, retry_reason="no SVG")
    )
    opening, revision = (request.messages[0] for request in ASKED)
    assert "A $5 flag" in opening.text and "0 0 64 48" in opening.text and ASKED[0].seed == 3
    assert all(words in revision.text for words in (document(), "Wider", "no SVG"))
    assert "Sure!" not in revision.text
    assert (len(opening.images), len(revision.images)) == (0, shown)


def test_a_part_that_cannot_be_drawn_costs_one_more_try_but_never_the_picture():
    source = document(f"{HALF}<foreignObject><p>Hi</p></foreignObject>")
    backend = generator(Reply(source), Reply(source))
    first = backend(DrawRequest(prompt="A flag"))
    assert first.image is None and "foreignObject" in first.detail
    assert RED in colours(backend(DrawRequest(prompt="A flag", retry_reason=first.detail)).image)


def test_refusal_and_truncation_stay_distinct():
    refusal = Reply(document(), stop="refusal", detail="content_filter")
    cut = Reply(document(document())[:-6], stop="length")
    backend, request = generator(refusal, cut), DrawRequest(prompt="A flag")
    assert backend(request) == refusal
    reply = backend(request)
    assert (reply.image, reply.stop, reply.text) == (None, "length", cut.text)
    assert "output limit" in reply.detail


def test_identity_and_billing_are_the_chat_models_with_our_prompts(monkeypatch):
    def make(options):
        return make_backend(parse_spec(f"svg:openai:gpt-x,temperature=0.5,{options}"), "draw")

    identity = make("").identify()
    assert (identity["model"], identity["options"]["temperature"]) == ("openai:gpt-x", 0.5)
    assert make("").billing.model == "gpt-x"
    assert make("svg.timeout=3").identify() == identity != make("svg.show_previous=0").identify()
    monkeypatch.setitem(svg._prompts(), "draw", "Paint $instructions")
    assert make("").identify() != identity


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("svg:gpt-x", "whole chat spec"),
        ("svg:diffusers:x", "cannot chat"),
        ("svg:openai:x,svg.timout=1", "Did you mean 'svg.timeout'"),
    ],
)
def test_bad_specs_are_refused(spec, message):
    with pytest.raises(InputError, match=message):
        make_backend(parse_spec(spec), "draw")


def test_a_canvas_that_is_not_square_is_filled():
    image = drawn("<svg><rect y='412' width='299' height='100' fill='red'/></svg>", (299, 512))
    assert (image.size, ImageOps.invert(image).getbbox()) == ((299, 512), (0, 412, 299, 512))
