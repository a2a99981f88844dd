"""The dataset card: Hub metadata above the text of `cards/dataset.md`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from dataset_builder.parts import FORMAT_VERSION, Part
from dataset_builder.preferences import Preferences
from dataset_builder.target_rows import CONFIGS
from irg_bench.io.files import card_path

CARD = "README.md"
# The Hub accepts only licence names from its own list; any other is "other".
_HUB_LICENCES = re.compile(
    r"cc0-1\.0|cc-by-(2\.0|3\.0|4\.0)|cc-by-sa-[34]\.0|l?gpl-3\.0|gpl-2\.0|mit$"
)
_SIZES = ((10**3, "n<1K"), (10**4, "1K<n<10K"), (10**5, "10K<n<100K"), (10**6, "100K<n<1M"))


def card_text(parts: Sequence[Part], seed: int | None, preferences: Preferences) -> str:
    configs = list(dict.fromkeys(part.config for part in parts))
    real = [CONFIGS[config] for config in configs if config in CONFIGS and seed is None]
    pictures = [picture for config in real for picture in config.recipes()]
    licences = ["CC0-1.0", *(picture["license"] for picture in pictures)]
    licences += [licence for file in preferences.files for licence in file.licenses]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(card_path("dataset.md").parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["cell"] = _cell
    body = templates.get_template("dataset.md").render(
        parts=parts, configs=configs, seed=seed, pictures=pictures, sources=preferences.credits
    )
    header = yaml.safe_dump(_metadata(parts, seed, licences), sort_keys=False)
    return f"---\n{header}---\n\n{body}"


def read_notes(folder: Path) -> dict[str, Any] | None:
    """The `irg_bench` metadata in the folder's card, or None if there is none."""
    try:
        header = re.match(r"---\n(.*?)\n---\n", (folder / CARD).read_text(encoding="utf-8"), re.S)
        metadata = yaml.safe_load(header[1]) if header else None
    except (FileNotFoundError, IsADirectoryError, UnicodeError, yaml.YAMLError):
        return None
    notes = metadata.get("irg_bench") if isinstance(metadata, dict) else None
    return notes if isinstance(notes, dict) else None


def _metadata(parts: Sequence[Part], seed: int | None, licences: Sequence[str]) -> dict[str, Any]:
    configs = {part.config: [p for p in parts if p.config == part.config] for part in parts}
    rows = sum(part.rows for part in parts)
    return {
        "pretty_name": "irg-bench" if seed is None else f"irg-bench, seed {seed}",
        "language": ["en"],
        "license": sorted(set(map(_hub_licence, licences))),
        "task_categories": ["image-to-text", "text-to-image"],
        "tags": ["benchmark", "multimodal", "dialogue", "charts", "diagrams"],
        "size_categories": [next((name for top, name in _SIZES if rows < top), "1M<n<10M")],
        "configs": [
            {
                "config_name": config,
                **({"default": True} if config == "targets" else {}),
                "data_files": [{"split": part.split, "path": list(part.paths)} for part in own],
            }
            for config, own in configs.items()
        ],
        "irg_bench": {
            "format_version": FORMAT_VERSION,
            "seed": seed,
            "content_hashes": {
                config: {part.split: part.content_hash for part in own}
                for config, own in configs.items()
            },
        },
    }


def _hub_licence(name: str) -> str:
    found = _HUB_LICENCES.match(name.lower().replace(" ", "-"))
    return found[0] if found else "other"


def _cell(text: str) -> str:
    """Escapes text for a Markdown table cell."""
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))
