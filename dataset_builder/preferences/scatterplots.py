"""People sorted scatter plots into groups that look alike."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from dataset_builder.preferences.archive import Files, Repository
from dataset_builder.preferences.ratings import comparisons
from irg_bench.judges.calibration.triplets import Triplet

# The study has 247 plots. We have verified the first 100 by name, and read no others.
_PLOTS = 100


def _sittings(text: str) -> Iterator[list[dict[str, Any]]]:
    """The groups that each person made. The file is JSON objects run together."""
    decoder = json.JSONDecoder()
    while text := text.lstrip():
        sitting, end = decoder.raw_decode(text)
        text = text[end:]
        if sitting["groups"]:
            yield sitting["groups"]


def _convert(files: Files) -> list[Triplet]:
    sittings = list(_sittings(files.read("data/all.json").decode()))
    names = {plot["id"] for groups in sittings for group in groups for plot in group["plots"]}
    pictures = {name: files.read(f"plots/{name}") for name in sorted(names, key=str.lower)[:_PLOTS]}

    def pairs(groups: list[dict[str, Any]]) -> set[tuple[str, str]]:
        plots = {plot["id"] for group in groups for plot in group["plots"]}
        return set(itertools.combinations(sorted(plots & pictures.keys()), 2))

    placed: Counter[tuple[str, str]] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for groups in sittings:
        placed.update(pairs(groups))
        # People put the plots that were like no other into a group called "distinct".
        alike = [g for g in groups if not g["name"].strip().lower().startswith("distinct")]
        together.update({pair for group in alike for pair in pairs([group])})
    similarity = {pair: together[pair] / people for pair, people in placed.items()}
    return [
        Triplet(
            reference=pictures[reference],
            a=pictures[closer],
            b=pictures[further],
            votes_a=1,
            votes_b=0,
            derived=True,
            source="scatterplots",
            category="scatterplots",
            group=reference.removesuffix(".png"),
            credit=f"Pandey et al. 2016, github.com/{SCATTERPLOTS.github}",
        )
        for reference, closer, further in comparisons(similarity, scale=1)
    ]


SCATTERPLOTS: Repository = Repository(
    name="scatterplots",
    github="nyuvis/scatter-plot-similarity",
    commit="94ed323791062e92d112881ab7d1c5aa1eecba03",
    wanted=(r"data/all\.json", r"plots/[^/]+\.png"),
    checksum="da3900fb39922f15be31424a6ed6b00971903890b7eb95f34509b15b74ff78b3",
    convert=_convert,
)
