"""Small targets and predictable players, for tests of everything that is not a model."""

import json
import os
import random
import time
import zlib
from pathlib import Path

from PIL import Image, ImageDraw

import irg_bench


def picture(seed, size=(48, 48)):
    rng = random.Random(seed)
    image = Image.new("RGB", size, tuple(rng.choices(range(256), k=3)))
    for _ in range(4):
        x, y = rng.randrange(size[0]), rng.randrange(size[1])
        box = (x, y, x + size[0] // 3, y + size[1] // 3)
        ImageDraw.Draw(image).ellipse(box, tuple(rng.choices(range(256), k=3)))
    return image


def target_folder(parent, counts=None, size=(48, 48)):
    folder = parent / "pictures"
    for category, count in (counts or {"cats": 2, "dogs": 2}).items():
        (folder / category).mkdir(parents=True)
        for number in range(count):
            picture(f"{category}{number}", size).save(folder / category / f"{number}.png")
    return folder


def turn_of(request):
    return 1 + sum(message.role == "assistant" for message in request.messages)


def describe(request, trace=None, pause=0):
    """Its reply depends on everything that it is shown, so any change in a request shows."""
    seen = zlib.crc32(b"".join(i.tobytes() for m in request.messages for i in m.images))
    _note(trace, "describer", request, pause)
    return f"Turn {turn_of(request)}: I see {seen} with seed {request.seed}."


def draw(request, trace=None, pause=0):
    before = zlib.crc32(request.previous.tobytes()) if request.previous else 0
    _note(trace, "generator", request, pause)
    return picture(f"{request.prompt}{before}{request.seed}", request.size)


def _note(trace, role, request, pause):
    if trace:
        with Path(trace).open("a") as file:
            file.write(f"{role} {request.seed} {os.getpid()}\n")
    time.sleep(pause)


def traced(trace):
    """The calls that players started, as (role, seed), and the processes that made them."""
    rows = [line.split() for line in trace.read_text().splitlines()] if trace.exists() else []
    return [(role, seed) for role, seed, _ in rows], [int(pid) for _, _, pid in rows]


def play(tmp_path, describer=describe, generator=draw, out="run", **options):
    """A short run on four targets, which are made on first use."""
    if "targets" not in options and not (tmp_path / "pictures").exists():
        target_folder(tmp_path)
    options = {"targets": tmp_path / "pictures", "max_turns": 2, **options}
    return irg_bench.play(describer, generator, out=tmp_path / out, **options)


def lines(run, kind=None):
    found = [
        json.loads(line)
        for file in sorted(Path(run).glob("episodes/*.jsonl"))
        for line in file.read_text().splitlines()
        if line.endswith("}") and line.count("{") == line.count("}")  # not cut short by a kill
    ]
    return [line for line in found if kind in (None, line["type"])]


def story(run):
    """All of a run's logs but the clock and the failed attempts."""
    return [
        {key: value for key, value in line.items() if key not in ("time", "latency")}
        for line in lines(run)
        if line["type"] != "failure" and line.get("outcome") != "error"
    ]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
