import sys

import pytest

from irg_bench import InputError
from irg_bench.players.player import make_player
from tests import toys

PACKAGE = """
def chat(spec):
    if spec.model == "broken":
        raise KeyError("weights")
    words = spec.options.get("words", "<svg><circle r='9'/></svg>")
    return lambda request: words
"""


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    (tmp_path / "acme_backend.py").write_text(PACKAGE)
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[irg_bench.backends]\nacme = acme_backend\nopenai = acme_backend\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("acme_backend", None)


def test_an_installed_back_end_plays_and_resumes_only_with_the_same_options(tmp_path):
    toys.play(tmp_path, "acme:one,words=Hello", max_calls=1)
    with pytest.raises(InputError, match="words was Hello"):
        toys.play(tmp_path, "acme:one,words=Bye")
    run = toys.play(tmp_path, "acme:one,words=Hello,retry.attempts=2")
    assert run.episodes[-1].turns[-1].messages == {"describer": "Hello"}


def test_it_is_imported_only_when_named_and_replaces_no_built_in():
    assert make_player("openai:gpt-4o", "chat").backend.billing.provider == "openai"
    with pytest.raises(InputError, match="Did you mean 'acme:'"):
        make_player("acmee:one", "chat")
    assert "acme_backend" not in sys.modules


def test_its_price_is_unknown_until_given():
    assert make_player("acme:one", "chat").price is None
    assert make_player("svg:acme:one,price=0", "draw").free


@pytest.mark.parametrize(
    ("spec", "kind", "message"),
    [
        ("acme:one", "draw", "write svg:acme:one"),
        ("acme:broken", "chat", "acme_backend.py, line 4"),
    ],
)
def test_what_it_cannot_do_is_named(spec, kind, message):
    with pytest.raises(InputError, match=message):
        make_player(spec, kind)
