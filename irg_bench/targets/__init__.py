"""Loading `--targets`: the shipped release, a dataset, or the user's own images."""

from irg_bench.targets.selection import select
from irg_bench.targets.sources import load_targets
from irg_bench.targets.target import Target, TargetSet

__all__ = ["Target", "TargetSet", "load_targets", "select"]
