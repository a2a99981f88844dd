"""BAPPS: people picked which of two distorted patches is more like the original."""

import math
from pathlib import Path

import numpy as np

from irg_bench.errors import InputError
from irg_bench.judges.calibration.triplets import Split, Triplet

# Papers report on `val`, so it is our test split. The number is the raters of each triplet.
_PARTS: dict[str, tuple[Split, int]] = {"train": ("train", 2), "val": ("test", 5)}
_DEPTHS = ("", "*/", "*/*/", "2afc/*/*/", "*/2afc/*/*/")


def bapps_subsets(folder: Path) -> list[Path]:
    """The subsets at or below a folder: each has ref, p0, p1 and judge."""
    found = {judge.parent for depth in _DEPTHS for judge in folder.resolve().glob(f"{depth}judge")}
    return sorted(subset for subset in found if (subset / "ref").is_dir())


def read_bapps(folder: Path) -> list[Triplet]:
    subsets = bapps_subsets(folder)
    if not subsets:
        raise InputError(
            f"{folder} is not an unpacked BAPPS: it has no 2afc/val/SUBSET/judge folder."
        )
    return [triplet for subset in subsets for triplet in _read_subset(subset)]


def _read_subset(subset: Path) -> list[Triplet]:
    if subset.parent.name not in _PARTS:
        raise InputError(f"{subset} must lie in train or val, which tell the number of raters.")
    split, raters = _PARTS[subset.parent.name]
    files = {
        part: {file.stem: file for file in (subset / part).glob("[!.]*") if file.suffix != ".db"}
        for part in ("ref", "p0", "p1", "judge")
    }
    triplets = []
    for stem in sorted(set().union(*files.values())):
        if lacking := [part for part in files if stem not in files[part]]:
            raise InputError(f"{subset / lacking[0]} has no file {stem}. Unpack BAPPS again.")
        for_p1 = _votes(files["judge"][stem], raters)
        triplets.append(
            Triplet(
                reference=files["ref"][stem],
                a=files["p0"][stem],
                b=files["p1"][stem],
                votes_a=raters - for_p1,
                votes_b=for_p1,
                source="bapps",
                category=subset.name,
                group=f"{subset.parent.name}/{subset.name}/{stem}",
                split=split,
                credit="Zhang et al. 2018, BAPPS",
            )
        )
    return triplets


def _votes(file: Path, raters: int) -> int:
    try:
        share = float(np.load(file, allow_pickle=False).item())
    except (OSError, ValueError, TypeError, EOFError, AttributeError) as error:
        raise InputError(f"{file} does not hold one number. Unpack BAPPS again.") from error
    if not 0 <= share <= 1 or not math.isclose(share * raters, round(share * raters), abs_tol=0.01):
        raise InputError(f"{file} holds {share:g}, which is not a share of {raters} raters.")
    return round(share * raters)
