"""The irg-bench metric, for `evaluate.load`. Its logic is in the package."""

# `evaluate` names what follows "From:" as the thing to install when the package is missing.
import irg_bench.metric.module  # From: path/to/irg-bench


class IrgBench(irg_bench.metric.module.Metric):
    """Scores renderings against their targets, or plays the game and scores that."""
