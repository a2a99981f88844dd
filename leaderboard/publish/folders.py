"""Writing each repository's files, exactly as they are uploaded."""

import functools
import re
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2

from irg_bench.io.files import card_path, write_atomic
from leaderboard.publish.benchmark import EVAL_FILE, eval_yaml
from leaderboard.publish.judge import judge_files
from leaderboard.publish.repositories import Repository
from leaderboard.publish.requirements import PYTHON, gradio_version, space_requirements
from leaderboard.publish.wheel import WHEEL_NAME, wheel_bytes


def write_folders(
    out: Path, repos: Mapping[str, Repository], write_dataset: Callable[[Path], None]
) -> None:
    """`write_dataset` fills the folder that it is given."""
    write_dataset(out / repos["dataset"].folder)
    wheel_url = f"{repos['metric'].url}/resolve/main/{WHEEL_NAME}"
    render = functools.partial(
        _render,
        repos=repos,
        wheel=WHEEL_NAME,
        wheel_url=wheel_url,
        python=PYTHON,
        gradio=gradio_version(),
    )
    wheel = {WHEEL_NAME: wheel_bytes()}
    script = card_path("metric/metric.py").read_text(encoding="utf-8")
    script = re.sub(r"(?m)(# From: ).*$", lambda found: found[1] + wheel_url, script)
    files = {
        "dataset": {EVAL_FILE: eval_yaml()},
        "judge": judge_files(),
        "metric": {
            "README.md": render("spaces/metric.md"),
            # `evaluate.load` asks a Space for the file that has the Space's name.
            f"{repos['metric'].name}.py": script.encode(),
            **wheel,
        },
    }
    if "board" in repos:
        app = functools.partial(_gradio_files, render)
        files["metric"] |= app("metric")
        files["board"] = {"README.md": render("spaces/board.md"), **app("board"), **wheel}
        files |= {role: {"README.md": render(f"{role}.md")} for role in ("submissions", "store")}
    else:
        files["metric"]["index.html"] = render("spaces/metric.html")
    for role, contents in files.items():
        for name, data in contents.items():
            write_atomic(out / repos[role].folder / name, data)


def _gradio_files(render: Callable[..., bytes], role: str) -> dict[str, bytes]:
    # A Space installs its requirements before its files are there, so they cannot name the wheel.
    return {
        "requirements.txt": "".join(f"{pin}\n" for pin in space_requirements()).encode(),
        "app.py": render("spaces/app.py.jinja", role=role),
    }


def _render(name: str, **facts: object) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(card_path("")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(name).render(facts).encode()
