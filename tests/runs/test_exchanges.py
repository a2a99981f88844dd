import json

import pytest

from irg_bench.runs.exchanges import CannotReplay, exchanges
from irg_bench.runs.folder import RunFolder
from tests import toys


def test_the_rebuilt_requests_are_those_that_the_players_received(tmp_path):
    sent = []

    def describe(request):
        sent.append(request)
        return "DONE" if toys.turn_of(request) == 2 else "A cat."

    def draw(request):
        sent.append(request)
        return toys.draw(request)

    found = exchanges(RunFolder.open(toys.play(tmp_path, describe, draw, limit=1).path), 0)
    assert [exchange.request for exchange in found] == sent
    assert [(e.role, e.turn, e.reply.text) for e in found] == [
        ("describer", 1, "A cat."),
        ("generator", 1, ""),
        ("describer", 2, "DONE"),
    ]


def test_requests_made_under_other_rules_are_not_guessed(tmp_path):
    run = toys.play(tmp_path, limit=1).path
    manifest = json.loads((run / "run.json").read_text())
    older = {"irg_bench_version": "0.1.0", "prompts_hash": "0" * 64, "seed": 5}
    (run / "run.json").write_text(json.dumps(manifest | older))
    with pytest.raises(CannotReplay, match=r"irg-bench 0\.1\.0, under other prompts"):
        exchanges(RunFolder.open(run), 0)
