"""Neither ruff nor mypy reads templates, so a renamed function would only fail once it is drawn."""

from pathlib import Path

import pytest
from jinja2 import Environment, nodes

from irg_bench.report import explanations, formatting
from leaderboard import labels, limits

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("package", "modules"),
    [
        ("leaderboard", {"labels": labels, "limits": limits}),
        ("irg_bench", {"formatting": formatting, "explanations": explanations}),
    ],
)
def test_every_name_that_a_template_takes_from_a_module_exists(package, modules):
    used = {
        (found.node.name, found.attr)
        for path in (ROOT / package).rglob("*.html")
        for found in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Getattr)
        if isinstance(found.node, nodes.Name) and found.node.name in modules
    }
    assert {module for module, _ in used} == modules.keys()
    assert [pair for pair in used if not hasattr(modules[pair[0]], pair[1])] == []
