"""Keeping the store in a dataset repository, since a Space's disk is wiped when it restarts."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, RepoFile
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from irg_bench.errors import InputError
from leaderboard.hub.downloads import downloaded
from leaderboard.store import FOLDERS, Store

#: The Hub limits a repository's commits; its users report 128 to 320 an hour. Votes get no more
#: than this, so that they cannot crowd out submissions.
VOTE_COMMITS_AN_HOUR = 100
_DOWNLOADS_AT_ONCE = 8


class TooManyVotes(OSError):
    """This hour's commits for votes are used up."""


class HubMirror:
    """A `Mirror` for the store in `folder`. It never changes or deletes a file of `repo`."""

    def __init__(
        self, api: HfApi, repo: str, folder: Path, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._api, self._repo, self._store, self._sleep = api, repo, Store(folder), sleep
        self._pulled: str | None = None
        self._held: set[str] = set()
        self._waiting: deque[tuple[list[CommitOperationAdd], Future[None]]] = deque()
        self._committing = threading.Lock()
        self._vote_commits: deque[float] = deque(maxlen=VOTE_COMMITS_AN_HOUR)

    def restore(self) -> None:
        """Fill the folder. A board must not start without this: it would forget its entries."""
        try:
            private = self._api.dataset_info(self._repo).private
            self._api.auth_check(self._repo, repo_type="dataset", write=True)
        except HfHubHTTPError as error:
            unseen = isinstance(error, RepositoryNotFoundError)
            if not unseen and error.response.status_code not in (401, 403):
                raise
            raise InputError(
                f"The board cannot write to its store, {self._repo}. In the Space's settings, set "
                "the secret HF_TOKEN to a token with write access to it."
            ) from None
        if not private:
            raise InputError(
                f"The store, {self._repo}, is public. It holds hidden entries and each voter's "
                "choices. Make it private in its settings."
            )
        self.pull()

    def pull(self) -> bool:
        """Fetch what others have added, such as a maintainer's decisions. Returns whether any."""
        commit = self._head()
        if commit == self._pulled:
            return False
        tree = self._api.list_repo_tree(
            self._repo, repo_type="dataset", revision=commit, recursive=True
        )
        names = [file.path for file in tree if isinstance(file, RepoFile) and _is_ours(file.path)]
        self._held.update(names)
        missing = [name for name in names if not (self._store.path / name).exists()]
        # A record counts as soon as it is there, so what it vouches for must come before it.
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            for stage in sorted(set(map(_stage, missing))):
                now = [name for name in missing if _stage(name) == stage]
                list(pool.map(lambda name: self._fetch(name, commit), now))
        self._pulled = commit
        return bool(missing)

    def __call__(self, paths: Sequence[Path]) -> None:
        """Returns once the files are committed. Groups that wait at once share a commit."""
        names = self._lacking([path.relative_to(self._store.path).as_posix() for path in paths])
        if not names:
            return
        files = [CommitOperationAdd(name, self._store.path / name) for name in names]
        # Outside the lock, so that a large archive holds nobody else up.
        self._api.preupload_lfs_files(self._repo, files, repo_type="dataset", free_memory=False)
        done: Future[None] = Future()
        self._waiting.append((files, done))
        with self._committing:
            if not done.done():
                self._commit_waiting()
        done.result()

    def _lacking(self, names: list[str]) -> list[str]:
        """Where another writer got there first, its file is the one that counts, here too."""
        if unsure := [name for name in names if name not in self._held]:
            for file in self._api.get_paths_info(self._repo, unsure, repo_type="dataset"):
                self._fetch(file.path, self._head())
                self._held.add(file.path)
        return [name for name in names if name not in self._held]

    def _commit_waiting(self) -> None:
        groups = [self._waiting.popleft() for _ in range(len(self._waiting))]
        files = [file for group, _ in groups for file in group]
        try:
            self._commit(files)
        except Exception as error:
            for _, done in groups:
                done.set_exception(error)
        else:
            self._held.update(file.path_in_repo for file in files)
            for _, done in groups:
                done.set_result(None)

    def _commit(self, files: list[CommitOperationAdd]) -> None:
        folders = sorted({file.path_in_repo.partition("/")[0] for file in files})
        if folders == ["votes"]:
            earlier = self._vote_commits
            if len(earlier) == earlier.maxlen and time.monotonic() - earlier[0] < 3600:
                raise TooManyVotes(0, "it has taken as many votes as it can this hour")
            earlier.append(time.monotonic())
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(3),
            wait=wait_exponential(),
            sleep=self._sleep,
            reraise=True,
        )
        message = f"Add to {', '.join(folders)}"
        retrying(
            self._api.create_commit, self._repo, files, repo_type="dataset", commit_message=message
        )

    def _head(self) -> str:
        return str(self._api.dataset_info(self._repo, expand=["sha"]).sha)

    def _fetch(self, name: str, commit: str) -> None:
        path = self._store.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with downloaded(self._api, self._repo, name, commit, self._store.work("hub")) as file:
            file.replace(path)


def _is_ours(name: str) -> bool:
    folder, *rest = name.split("/")
    return folder in FOLDERS and bool(rest) and not any(part.startswith(".") for part in rest)


def _stage(name: str) -> int:
    if name.startswith(("archives/", "decisions/")) or name.count(".") > 1:
        return 0  # with decisions, so that a hidden entry never shows for a moment
    return 1 if name.startswith("entries/") else 2


def _may_pass(error: BaseException) -> bool:
    """Another commit in progress, a server's fault, or a cut connection."""
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else 500
    return isinstance(error, Exception) and (status in (409, 412) or status >= 500)
