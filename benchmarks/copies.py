"""How often the board's copy check flags disguised copies, and honest redrawings.

python -m benchmarks.copies RUN... [--every N]
"""

import argparse
from collections import defaultdict

from irg_bench.images import load_image
from irg_bench.runs.folder import RunFolder
from leaderboard.copies import COPY_SHARE, Original
from tests.leaderboard.disguises import DISGUISES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", help="Honest runs on the same targets.")
    parser.add_argument("--every", type=int, default=1, help="Take every Nth target.")
    arguments = parser.parse_args()
    runs = [RunFolder.open(path) for path in arguments.runs]
    shares: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for episodes in list(zip(*(run.episodes() for run in runs), strict=True))[:: arguments.every]:
        target, id = runs[0].image(episodes[0].target_images[0]), episodes[0].id
        original = Original(target)
        for name, disguise in DISGUISES.items():
            shares[f"copy, {name}"].append((original.share_in(load_image(disguise(target))), id))
        for run, episode in zip(runs, episodes, strict=True):
            name = " × ".join(player["name"] for player in run.manifest.players.values())
            for _, rendering in run.game.pairs(episode):
                shares[f"honest, {name}"].append((original.share_in(run.image(rendering)), id))
    for name, found in shares.items():
        flagged = sum(share >= COPY_SHARE for share, _ in found)
        nearest = sorted(found, reverse=name.startswith("honest"))[:3]
        listed = ", ".join(f"{id} {share:.2f}" for share, id in nearest)
        print(f"{name}: {flagged} of {len(found)} flagged; hardest: {listed}")


if __name__ == "__main__":
    main()
