"""Sending a checked archive to a board: by HTTP, or as a pull request on its dataset.

A transient error raises `ConnectionError`. Sending again is always safe, since a board knows
an archive by its content.
"""

import ipaddress
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
)

from irg_bench.archive import Refused
from irg_bench.archive.problems import one_line
from irg_bench.errors import InputError
from irg_bench.io import proxies
from irg_bench.io.secrets import without_secrets

_REPO = r"\w[\w.-]*/\w[\w.-]*"
_HUB = r"https://(?:www\.)?(?:huggingface|hf)\.co"
# A board answers only once it has checked and stored the whole archive.
_TIMEOUT = httpx2.Timeout(900, connect=20)
_LONGEST_ANSWER = 1_000_000
_AGAIN = "Run the command again; the same archive twice is one entry."
_SIGN_IN = "Sign in with `hf auth login`, or set HF_TOKEN."


FIRST_STAYS = (
    "It keeps its first names, statements and notes. Its submitter can correct them on the board's "
    "Submit page, and a maintainer with irg leaderboard correct."
)


def taken_in(*, duplicate: bool) -> str:
    if duplicate:
        return f"The board already had this archive. {FIRST_STAYS}"
    return "The board has stored this archive."


@dataclass(frozen=True)
class Receipt:
    #: What happened, in a sentence.
    message: str
    #: Where to follow the result.
    url: str


@dataclass(frozen=True)
class Board:
    url: str
    token: str | None = None

    def __repr__(self) -> str:
        return f"Board({self.url!r})"

    def send(self, file: Path, content_id: str) -> Receipt:
        status, answer = self._post(file)
        problems = answer.get("problems")
        said = [one_line(str(p)) for p in problems] if isinstance(problems, list) else []
        if status in (200, 201) and isinstance(answer.get("url"), str):
            taken = taken_in(duplicate=bool(answer.get("duplicate")))
            state = one_line(str(answer.get("status")), 100)
            page = one_line(answer["url"], 300).lstrip("/")
            return Receipt(f"{taken} Status: {state}.", f"{self.url}/{page}")
        told = " ".join([f"{self.url} answered HTTP {status}.", *said])
        if status in (401, 403):
            fix = (
                _SIGN_IN if self.token else "If you trust it with your Hub token, add --send-token."
            )
            raise InputError(f"{told} {fix}")
        if status in (408, 429) or status >= 500:
            raise ConnectionError(f"{told} Try again later; the same archive twice is one entry.")
        if said and status >= 400:
            raise Refused(said)
        if status == 413:
            raise InputError(f"{told} The upload is too large for it; use --to OWNER/REPO.")
        raise InputError(f"{told} That is not a board's answer. Give its front page's address.")

    def _post(self, file: Path) -> tuple[int, dict[str, Any]]:
        headers = {"Content-Type": "application/zip", "Accept-Encoding": "identity"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        try:
            with (
                file.open("rb") as content,
                httpx2.Client(transport=proxies.Transport()) as client,
                # Redirects are not followed: the archive and the token go where the user said.
                client.stream(
                    "POST",
                    f"{self.url}/api/submissions",
                    content=content,
                    headers=headers,
                    timeout=_TIMEOUT,
                ) as response,
            ):
                body = b""
                for block in response.iter_bytes():
                    if len(body := body + block) > _LONGEST_ANSWER:
                        break
        except httpx2.ConnectError as error:
            raise ConnectionError(
                f"Cannot reach {self.url} ({error}). Check the address, and that the board runs."
            ) from None
        except httpx2.HTTPError as error:
            reason = type(error).__name__
            raise ConnectionError(f"{self.url} did not confirm ({reason}). {_AGAIN}") from None
        try:
            answer = json.loads(body)
        except (ValueError, RecursionError):
            answer = None
        return response.status_code, answer if isinstance(answer, dict) else {}


@dataclass(frozen=True)
class SubmissionsDataset:
    repo: str

    def send(self, file: Path, content_id: str) -> Receipt:
        try:
            return self._propose(file, content_id)
        except (RepositoryNotFoundError, HFValidationError):
            raise InputError(
                f"The Hub has no dataset {self.repo} that you can see. "
                "Give the board's submissions dataset, or the board's address."
            ) from None
        except OfflineModeIsEnabled:
            raise InputError("HF_HUB_OFFLINE is set. Unset it to open a pull request.") from None
        except (httpx2.HTTPError, RuntimeError) as error:  # a failed upload is a RuntimeError
            cause = error.__cause__ if isinstance(error, RuntimeError) else error
            status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
            if status in (401, 403):
                raise InputError(
                    f"The Hub refused your token (HTTP {status}). It must be valid, and allowed "
                    f"to open pull requests. {_SIGN_IN}"
                ) from None
            reason = f"HTTP {status}" if status else one_line(without_secrets(str(error)), 200)
            raise ConnectionError(f"The Hub did not confirm ({reason}). {_AGAIN}") from None

    def _propose(self, file: Path, content_id: str) -> Receipt:
        proxies.use_for_hub()
        api, path = HfApi(), f"submissions/{content_id}.zip"
        # The title holds no name, since the Hub would read markup in it.
        title = f"Submission {content_id}"
        user = api.whoami()["name"]
        home = f"{api.endpoint}/datasets/{self.repo}"
        if api.get_paths_info(self.repo, path, repo_type="dataset"):
            return Receipt("The dataset already has this archive.", f"{home}/blob/main/{path}")
        for earlier in api.get_repo_discussions(
            self.repo,
            repo_type="dataset",
            author=user,
            discussion_type="pull_request",
            discussion_status="open",
        ):
            if earlier.title == title:
                message = "Your pull request for this archive is already open."
                return Receipt(message, f"{home}/discussions/{earlier.num}")
        commit = api.upload_file(
            path_or_fileobj=file,
            path_in_repo=path,
            repo_id=self.repo,
            repo_type="dataset",
            commit_message=title,
            commit_description="An archive for the board to check and rescore, by `irg submit`.",
            create_pr=True,
        )
        return Receipt("Opened a pull request for the board to pick up.", commit.pr_url or home)


def destination(to: str, *, send_token: bool = False) -> Board | SubmissionsDataset:
    """What `--to` names, checked with no network."""
    if space := re.match(rf"{_HUB}/spaces/({_REPO})", to):
        host = re.sub(r"[/_.]", "-", space[1].lower())
        raise InputError(f"That is the Space's page. Give its own address: https://{host}.hf.space")
    if dataset := re.fullmatch(rf"(?:{_HUB}/datasets/)?({_REPO})/?", to):
        _token()
        return SubmissionsDataset(dataset[1])
    try:
        url = httpx2.URL(to)
        valid = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 1 << 16
    except (httpx2.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise InputError(
            "--to must be a board's address, as in http://127.0.0.1:7860, "
            "or its submissions dataset, as OWNER/REPO."
        )
    if url.userinfo:
        raise InputError("--to holds a user name or a password. Give the address without them.")
    secure = url.scheme == "https"
    if send_token and not (secure or _is_loopback(url.host)):
        raise InputError("--send-token needs an https address, or others could read the token.")
    address = str(url.copy_with(query=None, fragment=None)).rstrip("/")
    return Board(address, _token() if send_token else None)


def _token() -> str:
    if not (token := get_token()):
        raise InputError(f"Submitting there needs a Hugging Face account. {_SIGN_IN}")
    return token


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
