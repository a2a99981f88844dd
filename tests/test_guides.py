"""Follows each guide from top to bottom, in an empty folder that holds a copy of examples/.

A comment on the line before a block changes that: `<!-- not run: REASON -->` skips it, and
`<!-- file: NAME -->` saves it under that name.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

pytestmark = [pytest.mark.models, pytest.mark.slow]

GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs" / "guides").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (not run|file): (.+) -->\n+)?```(\w*)\n((?s:.*?))^```", re.M)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__") if module else ""):
            del sys.modules[name]


def run_shell(script, irg):
    """Plain irg commands run in this process, which loads the judge only once."""
    lines = [line for line in script.replace("\\\n", " ").splitlines() if line.strip()]
    if all(line.startswith("irg ") and not re.search(r"[|&<>$*;]", line) for line in lines):
        for line in lines:
            result = irg(*shlex.split(line, comments=True)[1:])
            assert result.exit_code == 0, f"{line}\n{result.stderr}"
    else:
        result = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
        assert result.returncode == 0, f"{script}\n{result.stderr}"


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guides_commands_and_code_run(guide, folder, irg):
    names, ran = {"__name__": "__main__"}, 0
    for mark, value, language, text in BLOCK.findall(guide.read_text(encoding="utf-8")):
        if mark == "file":
            (folder / value).parent.mkdir(parents=True, exist_ok=True)
            (folder / value).write_text(text, encoding="utf-8")
        elif not mark and language == "sh":
            run_shell(text, irg)
            ran += 1
        elif not mark and language == "python":
            exec(compile(text, guide.name, "exec"), names)
            ran += 1
    assert ran
