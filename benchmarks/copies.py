"""The margin of the board's copy check, between honest runs and disguised copies.

    python -m benchmarks.copies RUN... [--every N]

For each run it prints the most texture that any rendering reproduces. For each disguise it prints
the same for a submission of the whole test split, on each track.
"""

import argparse

from benchmarks.disguises import DISGUISES, TOO_HEAVY
from irg_bench.games.registry import get_game
from irg_bench.images import load_image
from irg_bench.runs.folder import RunFolder
from leaderboard.copies import COARSE_SHARE, COARSE_TARGETS, FINE_SHARE, Original


def margin(episodes) -> str:
    """Each episode is an `Original` and its renderings, of which the closest counts."""
    fine = [max(map(original.fine.share_in, drawn)) for original, drawn in episodes]
    coarse = [max(map(original.coarse.share_in, drawn)) for original, drawn in episodes]
    deciding = sorted(coarse + [0] * COARSE_TARGETS)[-COARSE_TARGETS]
    return (
        f"fine: most {max(fine):.0%}, {sum(s >= FINE_SHARE for s in fine)} over; "
        f"coarse: most {max(coarse):.0%}, {COARSE_TARGETS}th most {deciding:.0%}, "
        f"{sum(s >= COARSE_SHARE for s in coarse)} over"
    )


def honest(run: RunFolder) -> str:
    episodes = [
        (Original(run.image(pairs[0][0])), [run.image(rendering) for _, rendering in pairs])
        for episode in run.episodes()
        if (pairs := list(dict.fromkeys(run.game.pairs(episode))))
    ]
    differences = [original.pixel_difference(d) for original, drawn in episodes for d in drawn]
    textured = sum(original.fine.present for original, _ in episodes)
    return (
        f"{len(differences)} renderings, {textured} textured targets; {margin(episodes)}; "
        f"least pixel difference {min(differences):.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="Honest runs.")
    parser.add_argument("--every", type=int, default=1, help="Disguise every Nth textured target.")
    arguments = parser.parse_args()
    print(
        f"An entry is flagged from {FINE_SHARE:.0%} of one target's fine texture, "
        f"or {COARSE_SHARE:.0%} of the coarse texture of {COARSE_TARGETS} targets."
    )
    for path in arguments.runs:
        print(f"{path}: {honest(RunFolder.open(path))}", flush=True)
    game = get_game("reconstruction")
    for track in game.tracks:
        pictures = [t.load_images()[0] for t in game.load_targets(None, track=track).targets]
        textured = [(p, original) for p in pictures if (original := Original(p)).fine.present]
        print(f"{track.name}: {len(textured)} of {len(pictures)} targets have texture")
        for name, disguise in (DISGUISES | TOO_HEAVY).items():
            chosen = textured[:: arguments.every]
            episodes = [(original, [load_image(disguise(p))]) for p, original in chosen]
            print(f"  {name}: {margin(episodes)}", flush=True)


if __name__ == "__main__":
    main()
