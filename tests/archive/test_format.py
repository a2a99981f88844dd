"""The published format: its page, its schema, and archives of every released version."""

import json
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from irg_bench.archive import open_archive
from irg_bench.targets import load_targets

HERE = Path(__file__).parent
DOCS = HERE.parent.parent / "docs"
SCHEMA = json.loads((DOCS / "archive.schema.json").read_text())


def documents(path):
    with zipfile.ZipFile(path) as archive:
        lines = archive.read("episodes.jsonl").splitlines()
        return [json.loads(text) for text in (archive.read("submission.json"), *lines)]


@pytest.mark.slow
def test_the_published_schema_is_current():
    command = [sys.executable, "-m", "irg_bench.archive"]
    made = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert made == SCHEMA, "python -m irg_bench.archive > docs/archive.schema.json"
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    "change", [{"judge_used": True}, {"format_version": 2}, {"players": {"describer": {}}}]
)
def test_the_schema_refuses_what_the_board_does(draft, change):
    assert Draft202012Validator(SCHEMA).is_valid(draft.header)
    draft.header |= change
    assert not Draft202012Validator(SCHEMA).is_valid(draft.header)
    assert draft.refusal()


@pytest.mark.slow
def test_the_page_alone_is_enough_to_write_a_ranked_archive(irg, tmp_path, monkeypatch):
    page = (DOCS / "archive.md").read_text()
    command, script = re.findall(r"```(?:sh|python)\n(.*?)```", page, re.DOTALL)
    assert set(re.findall(r"^(?:import|from) (\w+)", script, re.M)) == {"json", "zipfile", "PIL"}
    monkeypatch.chdir(tmp_path)
    assert irg(*shlex.split(command)[1:]).exit_code == 0
    subprocess.run([sys.executable, "-c", script], check=True)
    with open_archive("mine.zip") as archive:
        assert archive.unranked_because == []
        assert archive.submission.names == {"describer": "acme:vlm-1", "generator": "Painter 2"}
        assert archive.image(archive.episodes()[-1].turns[0].image).getpixel((9, 9)) == (128,) * 3
    assert all(map(Draft202012Validator(SCHEMA).is_valid, documents("mine.zip")))


def test_a_format_1_archive_still_opens_under_the_same_id():
    file = HERE / "format_1" / "run.zip"
    with open_archive(file, load_targets(HERE / "format_1" / "targets")) as archive:
        episodes = archive.episodes()
        assert archive.image(episodes[0].turns[0].image).getpixel((0, 0)) == (255, 0, 0)
    assert [(e.outcome, len(e.turns)) for e in episodes] == [("done", 1), ("refused", 0)]
    assert episodes[0].turns[0].messages == {"describer": "A red square on"}
    assert archive.submission.names["describer"] == "Fixture"
    assert (archive.submission.trained_on_data, archive.submission.judge_used) == ("no", "yes")
    # Boards have stored this id, so a change would let every entry in a second time.
    assert archive.content_id == "78871cc7df48c904db11032d45b2a75e7189b4442c668da46ae5a43c6d5846e5"
    assert all(map(Draft202012Validator(SCHEMA).is_valid, documents(file)))
