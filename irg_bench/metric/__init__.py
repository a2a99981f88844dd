"""The logic of the `evaluate` metric. Only `module` imports `evaluate`, which is slow to load."""

from irg_bench.io.files import card_path


def metric_path() -> str:
    """The folder to give `evaluate.load`; it needs no network."""
    return str(card_path("metric").resolve())
