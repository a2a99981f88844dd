"""CPU time of `Env.reset` and `Env.step`, and the memory that further environments take."""

import argparse
import resource
import time

import irg_bench

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=12)
parser.add_argument("--judge", default="irg")
options = parser.parse_args()


def seconds_each(work):
    work(options.episodes)  # loads fonts and weights
    began = time.process_time()
    for seed in range(options.episodes):
        work(seed)
    return (time.process_time() - began) / options.episodes


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def make():
    return irg_bench.Env(split="dev", limit=1, max_turns=100, judge=options.judge)


for game, track in (
    ("reconstruction", "standard"),
    ("reconstruction", "frontier"),
    ("structures", "standard"),
    ("grounding", "standard"),
):
    env = irg_bench.Env(game=game, track=track, generator="blank" * (track == "frontier") or None)
    each = seconds_each(lambda seed, env=env: env.reset(seed=seed))
    print(f"reset, {game} {track}: {each * 1000:.0f} ms")

env = make()
env.reset()
places = [f"{row} {column}" for row in ("top", "bottom") for column in ("left", "right")]
shapes = [(shape, place) for shape in ("circle", "square", "star", "triangle") for place in places]
each = seconds_each(lambda n: env.step("Add a red {} at the {}.".format(*shapes[n % len(shapes)])))
print(f"step, sketch and {options.judge}: {each * 1000:.0f} ms")

before = peak_megabytes()
others = [make() for _ in range(64)]
for other in others:
    other.reset()
    other.step("A blue square.")
print(f"peak memory: {before:.0f} MB with one environment, {peak_megabytes():.0f} MB with 64 more")
