"""How often the 95% intervals of `irg compare` cover a planted truth.

python -m benchmarks.coverage [STUDIES]
"""

import sys

from benchmarks.simulated.trials import TRIALS, coverage, floor

studies = int(sys.argv[1]) if sys.argv[1:] else 300
print(f"{studies} simulated studies of 7 categories. Coverage, and the mean estimate.\n")
print("| Figure | Truth | 5 a category | 20 a category |\n|---|---|---|---|")
for trial in (*TRIALS, floor):
    small, full = coverage(trial, 5, studies), coverage(trial, 20, studies)
    for name, (_, _, truth) in full.items():
        cells = [f"{own[name][0]:.1%} ({own[name][1]:.3f})" for own in (small, full)]
        print(f"| {name} | {truth:.3f} | {' | '.join(cells)} |", flush=True)
