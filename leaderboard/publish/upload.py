"""Creating the repositories and bringing them up to date, with one commit each."""

import contextlib
import fnmatch
from collections.abc import Iterator, Mapping
from pathlib import Path

import httpx2
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from irg_bench.archive.problems import one_line
from irg_bench.errors import InputError
from irg_bench.io import proxies
from irg_bench.io.secrets import without_secrets
from leaderboard.publish.benchmark import EVAL_FILE
from leaderboard.publish.repositories import Repository

_SIGN_IN = "Sign in with `hf auth login`, or set HF_TOKEN."


def sign_in(owner: str) -> HfApi:
    """Refuses, before anything is built, an account that cannot publish as `owner`."""
    if not get_token():
        raise InputError(f"Publishing needs a Hugging Face account. {_SIGN_IN}")
    proxies.use_for_hub()
    api = HfApi()
    with _explained("check your account"):
        account = api.whoami()
    names = [account["name"], *(group["name"] for group in account.get("orgs", ()))]
    # A fine-grained token need not list its organisations.
    role = account.get("auth", {}).get("accessToken", {}).get("role")
    if owner not in names and role != "fineGrained":
        raise InputError(f"You can publish as {', '.join(names)}, but not as {owner}.")
    return api


def upload(
    api: HfApi, out: Path, repos: Mapping[str, Repository], board_token: str | None
) -> Iterator[str]:
    """Yields a line for each repository once it is done."""
    # Spaces first, and all before any upload: a plan that does not allow them then costs nothing.
    for repo in sorted(repos.values(), key=lambda repo: repo.kind != "space"):
        _create(api, repo)
    if board_token and "board" in repos:
        with _explained("set the board's secret"):
            api.add_space_secret(repos["board"].id, "HF_TOKEN", board_token)
    for role, repo in repos.items():
        with _explained(f"upload {repo.path}"):
            result = _update(api, repo, out / repo.folder)
        yield f"{role:12} {api.endpoint}/{repo.path}  {result}"


def _create(api: HfApi, repo: Repository) -> None:
    with _explained(f"create {repo.path}"):
        api.create_repo(
            repo.id, repo_type=repo.kind, private=repo.private, space_sdk=repo.sdk, exist_ok=True
        )
        if repo.private and not api.repo_info(repo.id, repo_type=repo.kind).private:
            raise InputError(
                f"{repo.path} is public, and the board would keep hidden entries and votes in it. "
                "Make it private in its settings."
            )


def _update(api: HfApi, repo: Repository, folder: Path) -> str:
    files = {f.relative_to(folder).as_posix(): f for f in sorted(folder.rglob("*")) if f.is_file()}
    declaration = files.pop(EVAL_FILE, None)
    before = api.repo_info(repo.id, repo_type=repo.kind).sha
    # The store may hold very many files, and none of them is ours to look at.
    present = api.list_repo_files(repo.id, repo_type=repo.kind) if repo.replaces else []
    stale = sorted({n for p in repo.replaces for n in fnmatch.filter(present, p)} - files.keys())
    steps: list[CommitOperationAdd | CommitOperationDelete]
    steps = [CommitOperationAdd(name, file) for name, file in files.items()]
    steps += [CommitOperationDelete(name) for name in stale]
    commit = api.create_commit(repo.id, steps, repo_type=repo.kind, commit_message="Publish")
    notes = [f"removed {', '.join(stale)}"] if stale else []
    if declaration:
        # In a commit of its own: the Hub validates it, and a refusal must not cost the data.
        step = CommitOperationAdd(EVAL_FILE, declaration)
        try:
            commit = api.create_commit(
                repo.id, [step], repo_type=repo.kind, commit_message="Declare the benchmark"
            )
        except HfHubHTTPError as error:
            if error.response.status_code not in (400, 422):
                raise
            notes.append(f"{EVAL_FILE} was refused, and is left out")
    return "; ".join(["unchanged" if commit.oid == before else "updated", *notes])


@contextlib.contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OfflineModeIsEnabled:
        raise InputError("HF_HUB_OFFLINE is set. Unset it to publish.") from None
    except (httpx2.HTTPError, RuntimeError, ValueError) as error:
        # The client wraps a failed upload in a RuntimeError, and a refused card in a ValueError.
        answered = [e for e in (error, error.__cause__) if isinstance(e, HfHubHTTPError)]
        status = answered[0].response.status_code if answered else None
        said = answered[0].server_message if answered and answered[0] is error else None
        reason = one_line(without_secrets(said or str(error)), 300).rstrip(".")
        failed = f"Could not {action}: {reason}."
        if status == 402:
            raise InputError(
                f"{failed} A Gradio Space needs a paid plan. --free-plan publishes the dataset, "
                "the judge and the metric; `irg leaderboard export` writes a ranking that a free "
                "static Space can show."
            ) from None
        if status in (401, 403):
            raise InputError(f"{failed} Your token must have write access. {_SIGN_IN}") from None
        if status == 400:  # the same files would be refused again
            raise InputError(failed) from None
        raise ConnectionError(f"{failed} Run the command again; what is done is kept.") from None
