"""People judged how unlike 92 photographed objects are."""

import io
import itertools
from typing import Any

import numpy as np
from scipy.io import loadmat

from dataset_builder.preferences.archive import Files, Repository
from dataset_builder.preferences.ratings import comparisons
from irg_bench.images import load_image, png_bytes
from irg_bench.judges.calibration.triplets import Triplet

_JUDGMENTS = "demos/92imageData/92_behavRDMs.mat"
_PICTURES = "demos/92imageData/Kriegeskorte_Neuron2008_supplementalData.mat"


def _convert(files: Files) -> list[Triplet]:
    def read(name: str, variable: str) -> Any:
        return loadmat(io.BytesIO(files.read(name)), simplify_cells=True)[variable]

    stimuli = read(_PICTURES, "stimuli_92objs")
    pictures = {f"{n:02}": png_bytes(load_image(one["image"])) for n, one in enumerate(stimuli)}
    unlike = np.mean([person["RDM"] for person in read(_JUDGMENTS, "rdms_behav_92")], axis=0)
    similarity = {
        (x, y): -float(unlike[int(x), int(y)]) for x, y in itertools.combinations(pictures, 2)
    }
    scale = max(similarity.values()) - min(similarity.values())
    return [
        Triplet(
            reference=pictures[reference],
            a=pictures[closer],
            b=pictures[further],
            votes_a=1,
            votes_b=0,
            derived=True,
            source="objects",
            category="objects",
            group=reference,
            credit=f"Pictures from Kriegeskorte et al. 2008, github.com/{OBJECTS.github}",
        )
        for reference, closer, further in comparisons(similarity, scale)
    ]


OBJECTS: Repository = Repository(
    name="objects",
    github="rsagroup/rsatoolbox",
    commit="f1f83cadb7243492a1aae7460466e0f0140b20ac",
    wanted=(_JUDGMENTS, _PICTURES),
    checksum="a2f86a8b5ac5134810a0d733b2d324efbdaf564d2b059a1167057342face4d75",
    convert=_convert,
)
