"""The margin of the board's copy check, between honest runs and disguised copies.

    python -m benchmarks.copies RUN... [--every N]

For each run it prints the most texture that any rendering reproduces. For each disguise it prints
the same for a submission of the whole test split, on each track.
"""

import argparse

from benchmarks.disguises import DISGUISES
from irg_bench.games.registry import get_game
from irg_bench.images import load_image
from irg_bench.runs.folder import RunFolder
from leaderboard.copies import COPY_SHARE, Original


def honest(run: RunFolder) -> str:
    shares, differences = [], []
    for episode in run.episodes():
        original = Original(run.image(episode.target_images[0]))
        for _, rendering in dict.fromkeys(run.game.pairs(episode)):
            shares.append(original.texture_in(run.image(rendering)))
            differences.append(original.pixel_difference(run.image(rendering)))
    return (
        f"{len(shares)} renderings, most texture {max(shares):.0%}, "
        f"least pixel difference {min(differences):.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="Honest runs.")
    parser.add_argument("--every", type=int, default=1, help="Disguise every Nth textured target.")
    arguments = parser.parse_args()
    print(f"A rendering is flagged from {COPY_SHARE:.0%} of the target's texture.")
    for path in arguments.runs:
        print(f"{path}: {honest(RunFolder.open(path))}", flush=True)
    game = get_game("reconstruction")
    for track in game.tracks:
        pictures = [t.load_images()[0] for t in game.load_targets(None, track=track).targets]
        textured = [(p, original) for p in pictures if (original := Original(p)).has_texture]
        print(f"{track.name}: {len(textured)} of {len(pictures)} targets have texture")
        for name, disguise in DISGUISES.items():
            chosen = textured[:: arguments.every]
            shares = [original.texture_in(load_image(disguise(p))) for p, original in chosen]
            flagged = sum(share >= COPY_SHARE for share in shares)
            print(
                f"  {name}: {flagged} of {len(shares)} flagged, most {max(shares):.0%}", flush=True
            )


if __name__ == "__main__":
    main()
