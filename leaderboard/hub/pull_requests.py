"""Taking in archives that strangers propose to the submissions dataset.

A pull request is answered and closed, never merged. Its author could change it between our check
and the merge, and a merged archive would stay public after its entry was hidden.
"""

import itertools
import logging
import re
import time
from collections.abc import Callable, Iterable

from huggingface_hub import Discussion, HfApi, RepoFile

from irg_bench.archive import MAX_ARCHIVE_BYTES, Refused
from irg_bench.archive.problems import one_line
from irg_bench.archive.submitting import taken_in
from irg_bench.errors import InputError
from leaderboard.board import Board, TryLater
from leaderboard.hub.downloads import downloaded
from leaderboard.store import Damaged

_ARCHIVE = re.compile(r"submissions/[A-Za-z0-9][\w-]{0,99}\.zip", re.ASCII)
_ONE_FILE = "A pull request must add one file, submissions/ID.zip. `irg submit` opens such a one."
_MOST_A_ROUND = 20
_MOST_NEW_FILES = 100
_MOST_PROBLEMS = 50
_FIRST_PAUSE, _LONGEST_PAUSE = 60, 6 * 3600

_log = logging.getLogger(__name__)


class PullRequests:
    def __init__(
        self, api: HfApi, repo: str, board_url: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._api, self._repo, self._board_url, self._clock = api, repo, board_url, clock
        #: For those left open: when to look again, and the pause that led there.
        self._later: dict[int, tuple[float, float]] = {}

    def pick_up(self, board: Board) -> None:
        """One round: the oldest request of each author, so that nobody can fill the queue."""
        listed = self._api.get_repo_discussions(
            self._repo,
            repo_type="dataset",
            discussion_type="pull_request",
            discussion_status="open",
        )
        oldest: dict[str, Discussion] = {}
        for request in sorted(listed, key=lambda request: request.num):
            due, _ = self._later.get(request.num, (self._clock(), 0))
            if request.status == "open" and due <= self._clock():  # a draft is not ready
                oldest.setdefault(request.author, request)
        for request in list(oldest.values())[:_MOST_A_ROUND]:
            try:
                if answer := self._answer(request, board):
                    self._api.change_discussion_status(
                        self._repo, request.num, "closed", comment=answer, repo_type="dataset"
                    )
                    self._later.pop(request.num, None)
                    continue
            except Exception as error:  # our fault or the Hub's, so the request stays open
                _log.warning("Pull request %d will be tried again: %s", request.num, error)
            _, pause = self._later.get(request.num, (0, _FIRST_PAUSE / 2))
            pause = min(2 * pause, _LONGEST_PAUSE)
            self._later[request.num] = self._clock() + pause, pause

    def _answer(self, request: Discussion, board: Board) -> str | None:
        """None if it proposes no archive: a correction to the card is a maintainer's business."""
        # One commit throughout, so that the file that was measured is the one that is fetched.
        commit = str(self._api.dataset_info(self._repo, revision=request.git_reference).sha)
        try:
            if (file := self._proposed(commit)) is None:
                return None
            board.check_limits(request.author)
            scratch = board.store.work("hub")
            with downloaded(self._api, self._repo, file.path, commit, scratch) as path:
                receipt = board.submit(path, request.author)
        except TryLater as error:
            return f"Not taken in.\n\n{_quoted([str(error)])}\n\nThen run `irg submit` again."
        except Damaged:
            raise
        except InputError as error:
            problems = error.problems if isinstance(error, Refused) else [str(error)]
            return f"The board refused this.\n\n{_quoted(problems)}"
        taken = taken_in(duplicate=receipt.duplicate)
        return (
            f"{taken} Follow it at {self._board_url}{receipt.url}\n\n"
            "Accepted pull requests are closed and not merged: the board keeps its own copy."
        )

    def _proposed(self, commit: str) -> RepoFile | None:
        present = {getattr(file, "path", "") for file in self._tree("main")}
        most = len(present) + _MOST_NEW_FILES
        listed = list(itertools.islice(self._tree(commit), most))
        new = [file for file in listed if isinstance(file, RepoFile) and file.path not in present]
        meant = any(f.path.startswith("submissions/") or f.path.endswith(".zip") for f in new)
        if not meant and len(listed) < most:
            return None
        if len(new) != 1 or len(listed) == most or not _ARCHIVE.fullmatch(new[0].path):
            raise Refused([_ONE_FILE])
        if new[0].size > MAX_ARCHIVE_BYTES:
            raise Refused([f"The archive is over the limit of {MAX_ARCHIVE_BYTES / 1e9:g} GB."])
        return new[0]

    def _tree(self, revision: str) -> Iterable[object]:
        return self._api.list_repo_tree(
            self._repo, repo_type="dataset", revision=revision, recursive=True
        )


def _quoted(problems: list[str]) -> str:
    """A code block that a stranger's words cannot leave, and from which they notify nobody."""
    lines = [one_line(p, 500).replace("`", "'").replace("@", "(at)") for p in problems]
    if (more := len(lines) - _MOST_PROBLEMS) > 0:
        lines[_MOST_PROBLEMS:] = [f"And {more} more."]
    return "\n".join(["```text", *(f"- {line}" for line in lines), "```"])
