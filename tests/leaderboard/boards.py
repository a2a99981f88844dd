"""Small boards for tests. `python -m tests.leaderboard.boards STORE TARGETS` serves one."""

import contextlib
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import irg_bench
from irg_bench.archive import Submission
from irg_bench.archive.packing import pack
from irg_bench.io.progress import Progress
from irg_bench.runs.folder import RunFolder
from irg_bench.targets import load_targets, select
from leaderboard import labels
from leaderboard.board import Board
from leaderboard.maintenance import rescore
from leaderboard.rescoring import score_entry
from tests import toys

ROOT = Path(__file__).parents[2]
#: Stands for the shipped release, cut down to this many targets.
RELEASE, RELEASE_TARGETS = "release", 14


def targets_of(source):
    if str(source) != RELEASE:
        return load_targets(source)
    shipped = load_targets(None)
    return replace(shipped, targets=tuple(select(shipped.targets, [], RELEASE_TARGETS)))


def twice(request):
    return "DONE" if toys.turn_of(request) > 2 else toys.describe(request)


@dataclass
class Maker:
    """Plays and packs runs of the standard protocol on four toy targets."""

    folder: Path

    def __post_init__(self):
        self.pictures = toys.target_folder(self.folder)
        self.targets = load_targets(self.pictures)

    def run(self, name, describer=twice, generator=toys.draw, **options):
        options = {"targets": self.pictures, "progress": False, **options}
        return irg_bench.play(describer, generator, out=self.folder / name, **options)

    def archive(self, name, *players, said=None, **options):
        out = self.folder / f"{name}.zip"
        if not out.exists():
            run = RunFolder.open(self.run(name, *players, **options).path)
            pack(run, out, said or Submission(), self.targets)
        return out

    def seeded(self, seed):
        names = {"describer": f"Describer {seed}", "generator": f"Generator {seed % 2}"}
        return self.archive(f"seed{seed}", said=Submission(names=names), seed=seed)


class Games:
    """A board whose own targets are a few of one game's."""

    def __init__(self, folder, game, count):
        shipped = load_targets(None, config=game)
        self.folder, self.game = folder, game
        self.targets = replace(shipped, targets=select(shipped.targets, [], count))
        self.board = Board(folder / "store", targets=self.targets)

    def archive(self, name, players, **settings):
        self.run = irg_bench.play(
            game=self.game,
            players=players,
            targets=self.targets,
            out=self.folder / name,
            **settings,
        )
        out = self.folder / f"{name}.zip"
        pack(RunFolder.open(self.run.path), out, Submission(), self.targets)
        return out

    def tables(self):
        return {
            labels.table_name(table.conditions): [row.summary["score"] for row in table.rows]
            for table in self.board.standings().current
        }


def new_board(folder, targets, **options):
    board = Board(folder, targets=targets, **options)
    rescore(board, "ssim")
    return board


def add(board, archive, user=None):
    id = board.submit(archive, user).id
    score_entry(board, board.row(id).entry, board.judge(), Progress(shown=False))
    return board.row(id)


@contextlib.contextmanager
def serving(store, source, environment=(), **options):
    """A server in a process of its own, and its address."""
    command = [sys.executable, "-m", "tests.leaderboard.boards", store, source]
    temporary = {"GRADIO_TEMP_DIR": str(Path(store).with_name("gradio"))}
    with subprocess.Popen(
        command,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        env=os.environ | temporary | dict(environment),
        **options,
    ) as process:
        try:
            yield process, process.stdout.readline().decode().split()[-1]
        finally:
            process.kill()


if __name__ == "__main__":
    from leaderboard import rescoring
    from leaderboard.pages.server import serve

    if "NO_SCORING" in os.environ:
        rescoring.work = lambda board, stop: None
    on_space = "SPACE_ID" in os.environ
    serve(sys.argv[1], host="127.0.0.1", port=0, on_space=on_space, targets=targets_of(sys.argv[2]))
