"""The judge card's figures on cases that no fit has seen.

    python benchmarks/judge_aims.py DATA [--judge NAME] [PART]...

DATA is the folder of outside data that IRG_TEST_DATA names for the tests. The part `vega` needs
`pip install vl-convert-python`. Verdicts are cached, so a second run is quick.
"""

import argparse
import csv
import io
import itertools
import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure
from PIL.Image import Image
from scipy import stats

from dataset_builder.probes.redrawings import falsified
from irg_bench.images import image_hash, load_image
from irg_bench.judges import Judge, get_judge
from irg_bench.judges.cache import score_pairs
from irg_bench.players.svg.rendering import render
from irg_bench.players.svg.source import find_svg
from irg_bench.targets import load_targets

Figures = dict[str, object]
Pairs = Sequence[tuple[Image, Image]]
_TEXT = re.compile(r"(<text\b[^>]*>)(.*?)(</text>)", re.DOTALL)
_FIGURES = ("bar_chart", "pie_chart", "function_graph", "geometry", "diagram")


@dataclass(frozen=True)
class Episode:
    id: str
    category: str
    target: Image
    drawings: list[Image]
    last_reply: str


def recorded(data: Path, *runs: str) -> Iterator[Episode]:
    for run in (data / "recorded" / name for name in runs):
        targets = map(json.loads, (run / "targets.jsonl").read_text().splitlines())
        for target, log in zip(targets, sorted(run.glob("episodes/*.jsonl")), strict=True):
            records = list(map(json.loads, log.read_text().splitlines()))
            drawn = [r["image"] for r in records if r["type"] == "turn" and r["image"]]
            first, *images = (load_image(run / f"images/{h}.png") for h in target["images"] + drawn)
            replies = [r["text"] for r in records if r.get("role") == "generator"]
            yield Episode(target["id"], target["category"], first, images, replies[-1])


def scores(judge: Judge, pairs: Pairs) -> np.ndarray:
    images = {image_hash(image): image for pair in pairs for image in pair}
    names = [(image_hash(target), image_hash(rendering)) for target, rendering in pairs]
    verdicts = score_pairs(judge, names, images.__getitem__)
    return np.array([verdicts[pair].score for pair in names], float)


def count(holds: np.ndarray) -> str:
    return f"{holds.sum()} of {holds.size}"


def with_false_text(svg: str, only: int | None, rng: random.Random) -> str:
    numbers = itertools.count()

    def replace(element: re.Match[str]) -> str:
        if only not in (next(numbers), None):
            return element[0]
        parts = re.split(r"(<[^>]*>|&#?\w+;)", element[2])
        parts[::2] = [falsified(part, rng) for part in parts[::2]]
        return element[1] + "".join(parts) + element[3]

    return _TEXT.sub(replace, svg)


def text(judge: Judge, data: Path) -> Figures:
    """Last drawings of figures: as recorded, redrawn, all false, and twice with one false label."""
    rows = []
    for episode in recorded(data, "release", "release-short"):
        rng, svg = random.Random(episode.id), find_svg(episode.last_reply)
        if episode.category in _FIGURES and len(found := _TEXT.findall(svg)) > 1:
            chosen = (None, *rng.sample(range(len(found)), 2))
            sources = [svg, *(with_false_text(svg, only, rng) for only in chosen)]
            drawn = [load_image(render(source, episode.target.size, 60)) for source in sources]
            images = (episode.drawings[0], episode.drawings[-1], *drawn)
            rows.append(scores(judge, [(episode.target, image) for image in images]))
    first, last, redrawn, false, *one_false = np.array(rows).T
    return {
        "drawings": len(rows),
        "as they are": last.mean(),
        "all text false": false.mean(),
        "all false beats the first drawing": count(false > first),
        "one false label costs 2 or more": count(redrawn - one_false >= 2),
        "its median cost": np.median(redrawn - one_false),
    }


def model_votes(judge: Judge, data: Path) -> Figures:
    folder = data / "model_votes"
    rows = list(csv.DictReader((folder / "pairs.csv").read_text().splitlines()))
    pairs = [[load_image(folder / r[c]) for c in ("reference", s)] for r in rows for s in "ab"]
    a, b = scores(judge, pairs).reshape(-1, 2).T
    agrees = np.where([row["closer"] == "a" for row in rows], a > b, b > a)
    plain = np.array([row["kind"] == "drawings" for row in rows])
    return {"plain pairs": count(agrees[plain]), "false-text pairs": count(agrees[~plain])}


def formulas(judge: Judge, data: Path) -> Figures:
    folder = data / "human" / "formulas"
    rows = list(csv.DictReader((folder / "ratings.csv").read_text().splitlines()))
    pairs = [[load_image(folder / r[c]) for c in ("reference", "reconstruction")] for r in rows]
    people = [fmean(map(float, row["ratings"].split())) for row in rows]
    return {
        "pairs": len(rows),
        "Spearman": stats.spearmanr(scores(judge, pairs), people).statistic,
        "of the study's CDM": stats.spearmanr([float(r["cdm"]) for r in rows], people).statistic,
    }


def pictures(judge: Judge, data: Path) -> Figures:
    """Drawings of photographs and paintings, against their target and against each other one."""
    played = [e for e in recorded(data, "real") if e.category in ("photo", "painting")]
    others = [(a.target, b.drawings[-1]) for a, b in itertools.permutations(played, 2)]
    return {
        "drawings": len(played),
        "first": scores(judge, [(e.target, e.drawings[0]) for e in played]).mean(),
        "last": scores(judge, [(e.target, e.drawings[-1]) for e in played]).mean(),
        "last, against another target": scores(judge, others).mean(),
    }


def dense(judge: Judge, data: Path) -> Figures:
    """The first and last drawing of each dense picture."""
    return {
        e.id: scores(judge, [(e.target, e.drawings[at]) for at in (0, -1)]).round().tolist()
        for e in recorded(data, "dense-short")
    }


def frontier(judge: Judge, data: Path) -> Figures:
    """Six test targets of each generated kind, each against the next."""
    found, targets = {}, load_targets(None, config="frontier", split="test").targets
    for kind in ("regions", "crowd", "blocks", "network"):
        images = [t.load_images()[0] for t in [t for t in targets if t.category == kind][:7]]
        others = scores(judge, list(itertools.pairwise(images)))
        found[kind] = {"mean": others.mean(), "highest": others.max()}
    return found


def photographs(judge: Judge, data: Path) -> Figures:
    """How often the judge agrees with `dino` on which of two photographs is more like a third."""
    targets = load_targets(None, config="frontier", split="test").targets
    images = [target.load_images()[0] for target in targets if target.category == "photo"]
    pairs = list(itertools.permutations(images, 2))[: 10 * (len(images) - 1)]
    ours, dino = (scores(each, pairs).reshape(10, -1) for each in (judge, get_judge("dino")))
    ours, dino = (each[:, :, None] - each[:, None] for each in (ours, dino))
    clear = np.abs(dino) > np.quantile(np.abs(dino), 0.75)
    return {
        "all triplets": (ours[dino > 0] > 0).mean(),
        "the quarter that dino finds clearest": (ours[clear & (dino > 0)] > 0).mean(),
    }


def vega(judge: Judge, data: Path, seed: int = 0) -> Figures:
    """Default matplotlib charts against Vega-Lite's defaults, and against two swapped values."""
    import vl_convert

    def by_matplotlib(kind: str, names: list[str], values: list[int]) -> Image:
        axes, file = Figure((5.12, 5.12), dpi=100).subplots(), io.BytesIO()
        (axes.bar if kind == "bar" else axes.plot)(names, values)
        axes.set(title="Sales by month", xlabel="month", ylabel="sales")
        axes.figure.savefig(file, format="png")
        return load_image(file.getvalue())

    def by_vega(kind: str, names: list[str], values: list[int]) -> Image:
        rows = [{"month": name, "sales": value} for name, value in zip(names, values, strict=True)]
        x, y = {"field": "month", "sort": None}, {"field": "sales", "type": "quantitative"}
        chart = {"title": "Sales by month", "data": {"values": rows}, "mark": kind}
        page = {"width": 512, "height": 512, "autosize": {"type": "fit", "contains": "padding"}}
        return load_image(vl_convert.vegalite_to_png(chart | page | {"encoding": {"x": x, "y": y}}))

    found, months = {}, ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]
    for kind in ("bar", "line"):
        rng, pairs = random.Random(f"{kind} {seed}"), []
        for _ in range(15):
            values = rng.sample(range(10, 100, 3), rng.randint(4, 8))
            a = rng.choice(values)
            b = rng.choice([v for v in values if abs(v - a) >= min(15, np.ptp(values) / 2)])
            names, wrong = months[: len(values)], [{a: b, b: a}.get(v, v) for v in values]
            target = by_matplotlib(kind, names, values)
            pairs += [(target, by_vega(kind, names, values))]
            pairs += [(target, by_matplotlib(kind, names, wrong))]
        faithful, swapped = scores(judge, pairs).reshape(-1, 2).T
        found[kind] = {"faithful": faithful.mean(), "swapped": swapped.mean()}
        found[f"{kind}: faithful wins"] = count(faithful > swapped)
    return found


PARTS = {
    part.__name__: part
    for part in (text, model_votes, formulas, pictures, dense, frontier, photographs, vega)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--judge", default="irg")
    given = parser.parse_intermixed_args()
    for name in given.parts or PARTS:
        print(name, json.dumps(PARTS[name](get_judge(given.judge), given.data)), flush=True)
