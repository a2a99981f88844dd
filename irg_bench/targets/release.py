"""Where the frozen release lies inside the package."""

from pathlib import Path


def dataset_path() -> str:
    """The folder to give `datasets.load_dataset`; it needs no network and no build."""
    return str(Path(__file__).resolve().with_name("release_data"))
