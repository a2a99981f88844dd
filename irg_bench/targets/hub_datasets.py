"""A dataset on the Hub as a tree of files, downloaded as they are needed."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from huggingface_hub import HfApi, errors

from irg_bench.errors import InputError
from irg_bench.io import proxies
from irg_bench.io.files import cache_dir, digest, write_atomic
from irg_bench.targets.entries import notice
from irg_bench.targets.tree import Tree, visible


def hub_tree(repo: str) -> Tree:
    proxies.use_for_hub()
    api = HfApi()
    commit, names = _listing(api, repo)

    @cache
    def path(name: str) -> Path:
        with _explained(repo, f"Cannot download {name} of {repo}"):
            return Path(api.hf_hub_download(repo, name, repo_type="dataset", revision=commit))

    def expect(wanted: Sequence[str]) -> list[Path]:
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(path, wanted))

    return Tree(repo, visible(names), path, expect=expect)


def _listing(api: HfApi, repo: str) -> tuple[str, list[str]]:
    """The newest commit and its files or, with no network, those that we saw last."""
    kept = cache_dir() / "datasets" / f"{digest([api.endpoint, repo])}.json"
    try:
        with _explained(repo, f"There is no file or folder {repo}, and the Hub cannot be reached"):
            info = api.dataset_info(repo, timeout=30)
    except _UnreachableError as error:
        try:
            last = json.loads(kept.read_bytes())
            commit, names = last["commit"], last["files"]
        except (OSError, ValueError, LookupError):
            raise error from None
        notice(f"The Hub cannot be reached; using {repo} as it was at commit {commit[:8]}.")
        return commit, names
    commit, names = str(info.sha), [file.rfilename for file in info.siblings or ()]
    with contextlib.suppress(OSError):
        listing = {"format_version": 1, "commit": commit, "files": names}
        write_atomic(kept, json.dumps(listing).encode())
    return commit, names


class _UnreachableError(InputError):
    pass


@contextlib.contextmanager
def _explained(repo: str, failure: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(
            f"{repo} is gated. Accept its terms on its Hub page, then run `hf auth login`."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(
            f"{repo} is neither a file or folder here nor a dataset on the Hub. Check the name; "
            "for a private dataset, run `hf auth login`."
        ) from None
    except Exception as error:  # the HTTP library's own errors come through unwrapped
        raise _UnreachableError(
            f"{failure} ({type(error).__name__}). Check the name, the network and HF_HUB_OFFLINE."
        ) from error
