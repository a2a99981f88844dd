"""People picked which of two rendered materials is more like a reference."""

import json
from pathlib import PurePosixPath

from dataset_builder.preferences.archive import Files, Repository
from irg_bench.judges.calibration.triplets import Triplet

_ANSWERS = r"data/answers_processed_(?:train|test)\.json"
_PICTURES = r"data/havran1_ennis_298x298_LDR/[^/]+\.jpg"


def _convert(files: Files) -> list[Triplet]:
    # Answers index the sorted files. Their stems may have ended in "_ennis" then, which sorts
    # some differently; we cannot tell which picture those indices mean, and leave them out.
    names = files.matching(_PICTURES)
    renamed = sorted(names, key=lambda name: name.removesuffix(".jpg") + "_ennis.jpg")
    pictures = {i: files.read(name) for i, name in enumerate(names) if name == renamed[i]}
    triplets = []
    # The authors' own train and test files share every image, so they are pooled and split anew.
    for name in files.matching(_ANSWERS):
        data = json.loads(files.read(name))
        for (reference, winner, loser), (won, lost) in zip(
            data["answers"], data["agreement"], strict=True
        ):
            if {reference, winner, loser} <= pictures.keys():
                triplets.append(
                    Triplet(
                        reference=pictures[reference],
                        a=pictures[winner],
                        b=pictures[loser],
                        votes_a=won,
                        votes_b=lost,
                        source="materials",
                        category="materials",
                        group=PurePosixPath(names[reference]).stem,
                        license="GPL-2.0",
                        credit=f"Lagunas et al. 2019, github.com/{MATERIALS.github}",
                        republish=True,
                    )
                )
    return triplets


MATERIALS: Repository = Repository(
    name="materials",
    github="mlagunas/material-appearance-similarity",
    commit="e5fccab94462f8b245e29818a31e83253369db6e",
    wanted=(_ANSWERS, _PICTURES),
    checksum="4e3f6db1e0a34b12d9fe236b121bc8a123db463576798539ccc72c8aa9ff9531",
    convert=_convert,
)
