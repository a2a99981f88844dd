"""Archives written without irg-bench, as another harness or a careless tool would write them."""

import io
import json
import warnings
import zipfile

import pytest

from irg_bench.archive import Refused, open_archive
from irg_bench.games.registry import get_game
from tests.toys import picture


def png(image, **options):
    buffer = io.BytesIO()
    image.save(buffer, "PNG", **options)
    return buffer.getvalue()


def says(text, **more):
    return {"role": "describer", "text": text, **more}


def draws(image="images/0.png", **more):
    return {"role": "generator", "image": image, **more}


class Draft:
    """A valid, ranked archive, to be changed before it is written."""

    def __init__(self, targets, path):
        self.targets, self.path = targets, path
        self.header = {
            "format_version": 1,
            "game": "reconstruction",
            "prompts_hash": get_game("reconstruction").prompts_hash,
            "dataset": {"split": targets.split, "content_hash": targets.content_hash},
            "players": {"describer": {"name": "acme:vlm"}, "generator": {"name": "acme:painter"}},
        }
        self.episodes = [
            {"id": target.id, "calls": [says("A cat."), draws(f"images/{n}.png"), says("DONE")]}
            for n, target in enumerate(targets.targets)
        ]
        #: By name. These win over `header` and `episodes`, and None leaves a file out.
        self.files = {f"images/{n}.png": png(picture(n)) for n in range(len(self.episodes))}
        #: (name or ZipInfo, bytes), written last.
        self.extra = []

    def contents(self):
        files = {
            "submission.json": json.dumps(self.header),
            "episodes.jsonl": "".join(json.dumps(episode) + "\n" for episode in self.episodes),
            **self.files,
        }
        return {name: data for name, data in files.items() if data is not None}

    def write(self, rename=str, compression=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(self.path, "w", compression) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of repeated names
            for name, data in self.contents().items():
                entry = zipfile.ZipInfo()
                entry.filename, entry.compress_type = rename(name), compression
                archive.writestr(entry, data)
            for name, data in self.extra:
                archive.writestr(name, data)
        return self.path

    def open(self, **options):
        with open_archive(self.write(**options), self.targets) as archive:
            return archive

    def refusal(self, path=None):
        with pytest.raises(Refused) as refused:
            open_archive(path or self.write(), self.targets)
        return "\n".join(refused.value.problems)
