import functools
import runpy
import subprocess
import sys

import pytest

from irg_bench import InputError
from irg_bench.players.fingerprint import version_of
from irg_bench.players.player import make_player
from tests import toys

MODULE = """
import argparse, collections, dataclasses, functools, re
import my_words

PROMPT = "Describe"
API_KEY = "first"
SETTINGS = {"temperature": 0}
model = collections.Counter("small")
parser = argparse.ArgumentParser()
parser.add_argument("--model", default="tiny")
parser.add_argument("--limit", default=20)
args = parser.parse_args([])
seen, calls, loaded = [], 0, None

@functools.cache
def helper(colour="red"):
    import my_late
    return colour in {"red", "green", "blue"}

class Base:
    style = "terse"

    @functools.cached_property
    def lazy(self):
        return "lazy"

@dataclasses.dataclass(slots=True)
class Slotted:
    depth: int

class Describer(Base):
    def __init__(self, size):
        self.size, self.count = size, 0

    def __call__(self, request):
        global calls, loaded
        calls, loaded = calls + 1, model
        self.count += 1
        seen.append((self.lazy, API_KEY, SETTINGS, args.model, re.escape(PROMPT)))
        return [helper() for _ in my_words.ending()]

def wrap(inner, prefix):
    def describe(request, extra):
        return prefix, inner(request)
    return describe

player = functools.partial(wrap(Describer(Slotted(7)), "Say"), extra={"top_p": 0.9})
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def loaded(old="", new=""):
        (tmp_path / "my_words.py").write_text("def ending(): return 'end'".replace(old, new))
        (tmp_path / "my_late.py").write_text("START = 'begin'".replace(old, new))
        (tmp_path / "mine.py").write_text(MODULE.replace(old, new))
        sys.modules.pop("my_words", None)
        return runpy.run_path(str(tmp_path / "mine.py"))["player"]

    yield loaded
    sys.modules.pop("my_late", None)
    sys.modules.pop("my_words", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("prefix, inner(request)", "inner(request), prefix"),
        ('"Describe"', '"Depict"'),
        ('"temperature": 0', '"temperature": 1'),
        ("small", "large"),
        ('colour="red"', 'colour="blue"'),
        ("green", "pink"),
        ("terse", "wordy"),
        ('"lazy"', '"late"'),
        ("re.escape", "re.compile"),
        ("'end'", "'stop'"),
        ("(7)", "(8)"),
        ('"Say"', '"Tell"'),
        ("0.9", "0.5"),
        ("tiny", "huge"),
        ("begin", "open"),
    ],
)
@pytest.mark.slow
def test_an_edit_to_anything_that_the_code_uses_changes_the_version(load, old, new):
    assert version_of(load()) != version_of(load(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("        global calls", '        """Doc."""\n\n        # Note.\n        global calls'),
        ("first", "second"),
        ("default=20", "default=30"),
        ("class Base", "def unused(): pass\ncount = 3\nclass Base"),
    ],
)
def test_comments_keys_and_unused_code_do_not(load, old, new):
    assert version_of(load()) == version_of(load(old, new))


@pytest.mark.slow
def test_the_version_is_the_same_after_calls_and_in_another_process(load, tmp_path):
    player = load()
    before = version_of(player)
    player(None)
    code = "import mine, irg_bench.players.fingerprint as f; print(f.version_of(mine.player))"
    code = f"import sys; sys.path.append({str(tmp_path)!r}); {code}"
    elsewhere = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert before == version_of(player) == elsewhere


def test_edited_code_refuses_to_resume_until_it_is_given_the_earlier_version(tmp_path):
    def saying(words):
        return lambda request: words

    toys.play(tmp_path, saying("A cat."), max_calls=1)
    with pytest.raises(InputError, match=r"version was (code-\w+)") as refusal:
        toys.play(tmp_path, edited := saying("A dog."))
    edited.version = version_of(saying("A cat."))
    assert edited.version in str(refusal.value)
    assert all(episode.outcome for episode in toys.play(tmp_path, edited).episodes)


def test_a_run_stored_without_a_hash_still_knows_its_player():
    stored = {"name": "python:describe", "baseline": False, "options": {}}
    assert make_player(toys.describe, "chat").resuming(stored).identify() == stored
    named = functools.partial(toys.describe)
    named.version = 2
    assert make_player(named, "chat").resuming(stored).identify() != stored
