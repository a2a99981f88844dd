"""Judges score a rendering against its target, from 0 to 100."""

from irg_bench.judges.judge import Judge, Verdict
from irg_bench.judges.registry import DEFAULT_JUDGE, JudgeSource, get_judge

__all__ = ["DEFAULT_JUDGE", "Judge", "JudgeSource", "Verdict", "get_judge"]
