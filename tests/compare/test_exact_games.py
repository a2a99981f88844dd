import csv
import json

import pytest

from irg_bench.runs.config import read_config

TOYS = "python:tests.exact_toys:"

pytestmark = pytest.mark.slow


def play_grid(irg, folder, text):
    (folder / "study.toml").write_text(f'split = "dev"\n{text}')
    played = irg("run", "--config", folder / "study.toml", "--out", folder / "runs", "--no-score")
    assert played.exit_code == 0, played.stderr
    result = irg("compare", folder / "runs", "--json", "-o", folder / "page.html")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_grid_plays_a_run_with_no_director_once(tmp_path):
    (tmp_path / "study.toml").write_text(
        'game = "grounding"\nprotocols = ["static", "full"]\nmatcher = "random"\n'
        '[directors]\na = "openai:a"\nb = "openai:b"'
    )
    _, cells = read_config(tmp_path / "study.toml", {})
    assert {cell.name: list(cell.players) for cell in cells} == {
        "random": ["matcher"],
        "a+random+protocol-full": ["director", "matcher"],
        "b+random+protocol-full": ["director", "matcher"],
    }


def test_structures_are_crossed_by_view_agents_and_turns_with_errors_by_kind(irg, tmp_path):
    found = play_grid(
        irg,
        tmp_path,
        'game = "structures"\nlimit = 8\nagents = [1, 2]\nmax_turns = 1\n'
        f'robots = ["scripted", "{TOYS}colour_blind"]',
    )
    with_red = [
        "red" in json.loads(line)["spec"]
        for line in next((tmp_path / "runs").glob("*/targets.jsonl")).read_text().splitlines()
    ]
    wrong = 100 * sum(with_red) / 8
    assert 0 < wrong < 100
    assert found["factors"] == ["robot", "agents"]
    assert found["judges"][0]["name"] == "exact"
    assert found["iteration"] is found["vocabulary"] is found["agreement"] is None
    # A robot that plays alone stands in the same column as it does with a programmer.
    assert [
        (row["settings"], [score["value"] for score in row["scores"].values()])
        for row in found["settings"]["rows"]
    ] == [({"agents": 1}, [0, 100]), ({"agents": 2}, [100 - wrong, 100])]
    errors = found["measures"]["breakdowns"]["errors"][f"{TOYS}colour_blind, agents 2"]
    assert {row["label"]: row["value"] for row in errors if row["value"]} == {"colour": wrong}
    with (tmp_path / "page-files" / "measures.csv").open() as file:
        assert "Clarification rate" in next(csv.reader(file))


def test_protocols_are_paired_against_static_and_repeats_are_not_more_targets(irg, tmp_path):
    found = play_grid(
        irg,
        tmp_path,
        'game = "grounding"\nlimit = 3\nrepeats = 2\nmax_turns = 2\nmatcher = "scripted"\n'
        f'protocols = ["none", "static"]\ndirector = "{TOYS}silent_director"',
    )
    static, none = (row["score"]["value"] for row in found["conditions"])
    (change,) = found["settings"]["changes"]
    assert (change["label"], change["reference"]) == ("protocol none", "protocol static")
    assert static == 100 and none < 50
    assert change["difference"]["estimate"]["value"] == pytest.approx(none - static)
    assert change["difference"]["targets"] == 3
    values = found["measures"]["values"]
    assert values["protocol static"]["questions"]["value"] == 0
    assert values["protocol none"]["share_unclear"]["value"] == 1
    assert (tmp_path / "page-files" / "reliability.pdf").read_bytes().startswith(b"%PDF")
