"""People picked the odd one out of three letters of one typeface."""

import csv
from functools import cache

import resvg_py

from dataset_builder.preferences.archive import Files, Repository
from irg_bench.judges.calibration.triplets import Triplet

_COUNTS = r"data/csv/triplets/[^/]+/[^/]+/[^/]+\.csv"


def _convert(files: Files) -> list[Triplet]:
    @cache
    def draw(script: str, typeface: str, letter: str) -> bytes:
        name = letter.partition(".")[2].lower()
        svg = files.read(f"website/{script}/characters/{typeface}_{script}_{name}.svg").decode()
        return bytes(resvg_py.svg_to_bytes(svg, background="#ffffff", skip_system_fonts=True))

    triplets = []
    for name in files.matching(_COUNTS):
        script, typeface = name.split("/")[3:5]
        _, *rows = csv.reader(files.read(name).decode().splitlines())
        odd = {row[0]: round(float(row[2] or 0)) for row in rows}  # blank where nobody chose it
        for reference in odd:
            a, b = (letter for letter in odd if letter != reference)
            # Calling b the odd one says that a is more like the reference. Calling the reference
            # odd says nothing about a against b, so those votes are not ties.
            if odd[a] + odd[b]:
                triplets.append(
                    Triplet(
                        reference=draw(script, typeface, reference),
                        a=draw(script, typeface, a),
                        b=draw(script, typeface, b),
                        votes_a=odd[b],
                        votes_b=odd[a],
                        source="letters",
                        category=script,
                        # Not by script: Arial's Latin and Cyrillic share their shapes.
                        group=typeface,
                        license="CC BY 4.0",
                        credit=f"Březina, github.com/{LETTERS.github}",
                        republish=True,
                    )
                )
    return triplets


LETTERS: Repository = Repository(
    name="letters",
    github="MrBrezina/context-sensitive-visual-similarity",
    commit="390eab6521cbc7b7a07ae503e94a85e4eba59f17",
    wanted=(_COUNTS, r"website/[^/]+/characters/[^/]+\.svg"),
    checksum="e5f6dae934680842eee2223d2cbf1c056e2e926f9b574a9301dea3acf78bba39",
    convert=_convert,
)
