"""Fetching one file of a dataset repository without leaving a copy in the Hub's cache."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import HfApi


@contextlib.contextmanager
def downloaded(api: HfApi, repo: str, name: str, commit: str, scratch: Path) -> Iterator[Path]:
    """The whole file as it was at `commit`, in a folder under `scratch` that is then removed."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        yield Path(
            api.hf_hub_download(repo, name, repo_type="dataset", revision=commit, local_dir=folder)
        )
