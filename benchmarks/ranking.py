"""How long the ranking takes to load with many entries.

python benchmarks/ranking.py [--entries 1000]

The entries are synthetic: random numbers under names that say so, in a temporary folder.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from irg_bench.judges import get_judge
from leaderboard.board import Board
from leaderboard.pages import views
from leaderboard.records import Conditions, Decision, Entry, JudgeLabel, Scores

CATEGORIES = ("bar_chart", "diagram", "function_graph", "geometry", "photo", "pie_chart", "scene")
CONDITIONS = Conditions(
    game="reconstruction",
    dataset="synthetic",
    split="test",
    content_hash="0" * 64,
    prompts_hash="0" * 64,
    settings={"max_turns": 10, "budget": 200},
)
LOADS = 5


def fill(board: Board, count: int) -> None:
    rng, judge = random.Random(0), JudgeLabel.of(get_judge("ssim"))

    def estimate() -> dict[str, object]:
        score = rng.uniform(5, 95)
        return {"score": score, "ci95": [score - 3, score + 3]}

    board.decide(Decision(action="judge", judge=judge.name))
    for number in range(count):
        names = {
            "describer": f"synthetic describer {number // 20}",
            "generator": f"synthetic generator {number % 20}",
        }
        entry = Entry(
            id=f"{number:016x}",
            user="synthetic",
            conditions=CONDITIONS,
            variant={"mode": rng.choice(["edit", "regenerate"])},
            players={
                role: {"name": name, "baseline": False, "options": {"temperature": 0.7}}
                for role, name in names.items()
            },
            names=names,
            trained_on_data="no",
            judge_used="no",
            notes="",
            unranked_because=[],
        )
        summary = {
            **estimate(),
            "by_category": {name: estimate() for name in CATEGORIES},
            "by_turn": [{"turn": turn, **estimate()} for turn in range(1, 11)],
            "measures": {"mean_turn": rng.uniform(5, 95)},
            "problems": [],
        }
        scores = Scores(entry=entry.id, attempt=1, judge=judge, summary=summary, copies=[])
        board.store.add({scores.file(): scores, f"entries/{entry.id}.json": entry})


def browser_seconds(store: Path) -> list[float]:
    """From asking for the page until its first row is visible; the first with an empty cache."""
    command = [sys.executable, "-m", "irg_bench", "leaderboard", "serve", "--port", "0"]
    with (
        subprocess.Popen([*command, "--store", store], stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            url, seconds = server.stdout.readline().split()[-1], []
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.request.get(f"{url}/robots.txt")  # Waits for the server to finish starting.
            for _ in range(LOADS):
                page.goto("about:blank")
                start = time.perf_counter()
                page.goto(url, wait_until="commit")
                page.wait_for_function("document.querySelector('tbody tr')?.offsetHeight")
                seconds.append(time.perf_counter() - start)
            return seconds
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1000)
    count = parser.parse_args().entries
    with tempfile.TemporaryDirectory() as folder:
        fill(Board(folder), count)
        board = Board(folder)
        for state in ("reading the store", "with the store read"):
            start, cpu = time.perf_counter(), time.process_time()
            standings = board.standings()
            html = views.ranking(standings, standings.table(None))
            seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
            print(f"Ranking of {len(standings.rows)}, {state}: {seconds:.2f} s ({cpu:.2f} s CPU)")
        print(f"Its HTML: {len(html) / 1e6:.1f} MB")
        first, *later = browser_seconds(Path(folder))
        print(f"In Chromium: {first:.2f} s at first, then {statistics.median(later):.2f} s")


if __name__ == "__main__":
    main()
