import os
import subprocess
import sys

import pytest

import irg_bench


@pytest.mark.slow
def test_output_that_cp1252_cannot_hold_is_escaped_and_keeps_its_signs():
    code = (
        "from irg_bench.cli import app, main\n"
        "app.command('say')(lambda: print('é \\u22125.7 \\u03c0'))\n"
        "main(['say'])"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert (done.returncode, done.stdout.decode("cp1252").strip()) == (0, r"é -5.7 \u03c0")


def test_the_version_is_printed(irg):
    assert irg("--version").stdout == f"irg-bench {irg_bench.__version__}\n"
