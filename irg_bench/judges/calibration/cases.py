"""Known-answer cases: a reference, and images whose standing against it is known by construction.

They are made by rule and are not human votes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import load_image
from irg_bench.io.tables import Columns, read_table

Role: TypeAlias = Literal[
    "jpeg",  # the reference at quality 75
    "resized",
    "faithful",  # the same content in another style
    "other_program",  # the same values under another program's defaults
    "wrong",  # one mistake, in the reference's own style
    "wrong_restyled",
    "one_error",
    "two_errors",
    "three_errors",
    "false_label",
    "missing_label",
    "false_text",  # every label is false
    "partly_invented",  # a dense picture with the right texture, and a third of its content made up
    "invented",
    "sketch",  # a photograph as a few flat shapes
    "sketch_of_another",
    "rough",  # recognisable, with everything somewhat off
    "misplaced",  # a lone shape in another corner
    "same_category",
    "other_category",
    "blank",
    "noise",
]


@dataclass(frozen=True)
class Case:
    #: Where it comes from: "generated" (the targets' categories), "redrawn", "photo", or a table.
    family: str
    category: str
    #: Of the mistake in `wrong`, or "".
    kind: str
    reference: Image
    images: Mapping[Role, Image]


def read_cases(path: Path) -> Iterator[Case]:
    """The probes of a table. Every path is checked now; the images are read as they are needed."""
    roles: tuple[Role, ...] = ("faithful", "wrong", "wrong_restyled")
    columns: Columns = {"reference": ["target"], "category": ["kind"], **dict.fromkeys(roles, ())}
    rows = read_table(path, columns, [("reference", "faithful", "wrong")]).rows
    if not rows:
        raise InputError(f"{path} has no probes. Add a row for each.")
    found = [
        (
            row.text("category") or "all",
            row.path("reference"),
            {role: row.path(role) for role in roles if role != "wrong_restyled" or row.text(role)},
        )
        for row in rows
    ]
    return (
        Case("table", name, "", load_image(reference), {r: load_image(f) for r, f in files.items()})
        for name, reference, files in found
    )
