import functools
import re
import runpy
import subprocess
import sys
from types import ModuleType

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


CALL = "\n  def __call__(s, r): "
#: Each player `d` replies with the word that stands for @.
SETTINGS = [
    f'class D:\n  PROMPTS = ["@"]{CALL}return s.PROMPTS[0]\nd = D()',
    f'class D:\n  KW = dict(m="@"){CALL}return s.KW["m"]\nd = D()',
    f'class D:\n  def __init__(s, **kw): s.kw = kw{CALL}return s.kw["m"]\nd = D(m="@")',
    "class D:\n  def __init__(s, m): s.load(m)\n  def load(s, m): s.m = m"
    f'{CALL}return s.m\nd = D("@")',
    f'class D:\n  def use(s, m): s.m = m{CALL}return s.m\nd = D()\nd.use("@")',
    "import string\nclass D:\n  def __init__(s, m): s.pipe = string.Template(m)"
    f'{CALL}return s.pipe.substitute()\nd = D("@")',
    f'class D:\n  def terse(s): return "@"{CALL}return getattr(s, "te" + "rse"[:9])()\nd = D()',
    'def make(**kw): return lambda r: kw["m"]\nd = make(m="@")',
    'def first(r): return "@"\nSTEPS = {"a": [first]}\ndef d(r): return STEPS["a"][0](r)',
    'SYSTEM = "@"\nMSGS = [{"content": SYSTEM}]\ndef d(r): return MSGS[0]["content"]',
    'import io\nMODEL = "@"\npipe = io.StringIO(MODEL)\ndef d(r): return pipe.getvalue()',
    'CFG = {}\nCFG.update(m="@")\ndef d(r): return CFG["m"]',
    'def d(r, stop=["@"]): return stop[0]',
    'MODEL_KEY = "@"\ndef d(r): return MODEL_KEY',
    'def d(r): return d.m\nd.m = "@"',
    'import numpy\nd = lambda r, w=numpy.array(["@"]): str(w[0])',
    # Settings beside what a call changes.
    'K = {}\nK["m"] = "@"\ndef d(r):\n  K["seed"] = id(r)\n  return dict(**K)["m"]',
    'M = []\nM += ["@"]\ndef d(r, m=M):\n  m = m[:]\n  m.append(r)\n  return m[0]',
    "import argparse\nargs = argparse.Namespace(model='@')\nclass D:\n  model = None"
    f"{CALL}\n    s.model = s.model or args.model\n    return s.model\nd = D()",
    'M = []\nM += ["@"]\ndef d(r):\n  m = M + [r]\n  m.append(r)\n  return m[0]',
]
STATE = [
    "C = []\ndef d(r): C.append(r)",
    "def d(r, cache={}): cache[r if r else 0] = r",
    "def make(c): return lambda r: c.append(r)\nd = make([])",
    "def make(n):\n  def d(r):\n    nonlocal n\n    n += 1\n  return d\nd = make(0)",
    "import functools\nd = functools.partial(lambda r, log: log.append(r), log=[])",
    "C = []\ndef note(r, log): log.append(r)\ndef d(r): note(r, log=C)",
    "C = {'a': []}\ndef d(r):\n  log = C['a']\n  log += [r]",
    "C = {'a': [], 'b': []}\ndef d(r):\n  for log in C.values(): log.append(r)",
    "C = {}\ndef d(r): C.setdefault(r, []).append(r)",
    "A, B = [], []\ndef d(r): [(A if n else B).append(r) for n in (0, 1)]",
    "import collections\nC = collections.defaultdict(list)\ndef d(r): C[r].append(r)",
    "import collections\nC = collections.Counter()\ndef d(r): C.update([r])",
    "import random\nC = list(range(99))\ndef d(r): random.shuffle(C)",
    "N = {'a': 0, 'b': 0}\ndef d(r): N['a'] += 1\ndef other(r): N['b'] += 1",
    "def d(r):\n  global model\n  if 'model' not in globals(): model = [r]",
    "def d(r): d.calls += 1\nd.calls = 0",
    "import types\nS = types.SimpleNamespace(n=0)\ndef d(r): S.n += 1",
    f"class D:\n  n = 0{CALL}type(s).n += 1\nd = D()",
    f"class D:\n  def __init__(s): s.m = None{CALL}s.load()\n  def load(s): s.m = [1]\nd = D()",
    f"class D:\n  @property\n  def m(s): s.n = 1{CALL}s.m\nd = D()",
    f"class B:\n  log = []{CALL}s.log.append(r)\nclass D(B):{CALL}super().__call__(r)\nd = D()",
    "class D:\n  def __init__(s): s.a, s.b = [], []\n  def say(s, r): s.a.append(r)\n"
    "  def draw(s, r): s.b.append(r)\nboth = D()\nd, other = both.say, both.draw",
    "class Meter:\n  def add(s, n): s.n = n\nM = {'a': Meter()}\ndef d(r): M['a'].add(r)",
    "import tenacity\nclass D:\n  @tenacity.retry\n  def __call__(s, r): s.last = r\nd = D()",
    "import threading\nC, L = [], threading.Lock()\ndef d(r):\n  with L:\n    try: 1 / 0\n"
    "    except ZeroDivisionError: C.append(r)",
]
HARMLESS = [
    "import dataclasses\n@dataclasses.dataclass\nclass Config:\n  m: int\n  limit: str\n"
    'C = Config(1, limit="@")\ndef d(r): return C.m',
    'import string\nclient = string.Template.__new__(string.Template, api_key="@")\n'
    "def d(r): return client",
    'def d(r): return "http://@:8000/v1", "sk-@0123456789abcdef"',
    'KW = {"api_key": "@", "Authorization": "@", "limit": "@", "m": 1}\ndef d(r): return KW',
    f'class D:\n  def evaluate(s): return "@"{CALL}return 1\nd = D()',
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    def ran(source, word="red"):
        (tmp_path / "mine.py").write_text(re.sub(r"(?<!\s)@", word, source))
        monkeypatch.setitem(sys.modules, "mine", module := ModuleType("mine"))
        module.__file__ = str(tmp_path / "mine.py")
        exec((tmp_path / "mine.py").read_text(), vars(module))
        return vars(module)

    return ran


@pytest.mark.parametrize("source", SETTINGS)
def test_a_changed_setting_changes_the_version_wherever_it_is_kept(run, source):
    versions = set()
    for word in ("red", "tan"):
        player = run(source, word)["d"]
        versions.add(version_of(player))
        assert player(None) == word
    assert len(versions) == 2


@pytest.mark.parametrize("source", STATE)
def test_what_a_call_changes_is_no_part_of_the_version(run, source):
    scope = run(source)
    for request in ("one", "two"):
        scope["d"](request)
        scope.get("other", str)(request)
    assert version_of(scope["d"]) == version_of(run(source)["d"])


@pytest.mark.parametrize("source", HARMLESS)
def test_keys_addresses_and_the_options_of_the_run_are_no_part_of_it(run, source):
    assert version_of(run(source, "red")["d"]) == version_of(run(source, "tan")["d"])


def test_a_setting_changed_between_two_runs_in_one_process_refuses_to_resume(tmp_path):
    settings, calls = {"colour": "white"}, []

    def describe(request):
        calls.append(request)
        return settings["colour"]

    toys.play(tmp_path, describe, limit=1)
    assert len(toys.play(tmp_path, describe, limit=2).episodes) == 2
    settings["colour"] = "black"
    with pytest.raises(InputError, match="version was code-"):
        toys.play(tmp_path, describe, limit=2)


def test_only_the_start_of_a_huge_container_is_read():
    class Rows(list):
        def __iter__(self):
            yield from self[:50_000]
            pytest.fail("It read on.")

    def holding(rows):
        rows[0] = rows
        return lambda request: rows

    assert version_of(holding(Rows([0] * 10**6))) != version_of(holding(Rows([1] * 10**6)))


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
