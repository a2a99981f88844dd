import zipfile

import datasets
import pyarrow.parquet as pq
import pytest
import yaml
from huggingface_hub import DatasetCard, ModelCard, SpaceCard
from packaging.requirements import Requirement

import irg_bench
from irg_bench.judges import get_judge
from irg_bench.targets import load_targets
from leaderboard.publish import requirements, wheel
from tests import toys
from tests.preferences.voters import separate_triplets

pytestmark = pytest.mark.slow

BOARD = "lab/irg-bench-leaderboard"


@pytest.fixture(autouse=True)
def small_wheel(monkeypatch):
    """The real one, which test_spaces.py installs, takes most of a publication's time."""
    monkeypatch.setattr(wheel, "_files", lambda: [("irg_bench/x.py", irg_bench.__file__)])
    monkeypatch.setattr(requirements, "check_resolves", lambda needs: None)
    monkeypatch.delenv("IRG_BOARD_TOKEN", raising=False)


@pytest.fixture
def publish(hub, irg):
    def publish(*options, owner="lab", user="ada", role="write"):
        with hub.signed_in(user, role):
            return irg("publish", "--owner", owner, *options)

    return publish


def uploaded(hub):
    return {
        f"{repo.kind}s/{repo.name.partition('/')[2]}/{path}": data
        for repo in hub.repos.values()
        for path, data in repo.files.items()
    }


def test_a_dry_run_needs_no_account_and_writes_exactly_what_is_uploaded(hub, publish, tmp_path):
    votes = ("--preferences", separate_triplets(tmp_path / "open", 8, "CC BY 4.0"))
    out = tmp_path / "out"
    assert publish(*votes, "--dry-run", "--out", out, user=None).exit_code == 0
    assert hub.requests == []

    result = publish(*votes)

    assert result.exit_code == 0, result.stderr
    files = [file for file in out.rglob("*") if file.is_file()]
    assert {file.relative_to(out).as_posix(): file.read_bytes() for file in files} == uploaded(hub)
    assert {repo.path: repo.private for repo in hub.repos.values()} == {
        "datasets/lab/irg-bench": False,
        "lab/irg-bench-judge": False,
        "spaces/lab/irg-bench": False,
        "datasets/lab/irg-bench-submissions": False,
        "datasets/lab/irg-bench-store": True,
        f"spaces/{BOARD}": False,
    }


def test_the_cards_parse_and_the_spaces_can_build(hub, publish):
    publish()
    readers = {"dataset": DatasetCard, "model": ModelCard, "space": SpaceCard}
    for repo in hub.repos.values():
        card = readers[repo.kind](repo.files["README.md"].decode())
        assert card.data.to_dict()
        assert "{{" not in card.text
        with hub.signed_in(None):
            card.validate()
        if repo.kind == "space":
            needs = list(map(Requirement, repo.files["requirements.txt"].decode().splitlines()))
            gradio = next(need for need in needs if need.name == "gradio")
            assert (card.data.sdk_version in gradio.specifier, gradio.extras) == (True, {"oauth"})
            assert float(card.data.python_version.removeprefix("3.")) >= 11
            assert card.data.app_file in repo.files
            assert not any(need.url or "+" in str(need) for need in needs)
    assert SpaceCard(hub.repo("space", BOARD).files["README.md"].decode()).data.hf_oauth is True


def test_the_published_targets_metric_and_judge_are_the_shipped_ones(
    hub, publish, tmp_path, monkeypatch
):
    import evaluate

    publish()
    address = hub.url + "/spaces/{path}/resolve/{revision}/{name}"
    monkeypatch.setattr(evaluate.config, "HUB_EVALUATE_URL", address)
    monkeypatch.setattr(evaluate.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    downloads = datasets.DownloadConfig(cache_dir=tmp_path)
    with hub.signed_in(None):
        metric = evaluate.load("lab/irg-bench", download_config=downloads, cache_dir=tmp_path)
        data = hub.api().snapshot_download("lab/irg-bench", repo_type="dataset", cache_dir=tmp_path)
    a, b = toys.picture(0), toys.picture(1)
    scores = metric.compute(predictions=[b], references=[a], judge="ssim")["scores"]
    assert scores == irg_bench.similarity([a], [b], "ssim")
    assert load_targets(data, split="test").content_hash == load_targets(None).content_hash
    official = get_judge("irg")
    file = tmp_path / "judge.json"
    file.write_bytes(hub.repo("model", "lab/irg-bench-judge").files[f"{official.name}.json"])
    assert get_judge(str(file)).version == official.version


def test_votes_that_may_not_be_republished_never_leave(publish, tmp_path):
    free = separate_triplets(tmp_path / "free", 8, "CC BY 4.0")
    held = separate_triplets(tmp_path / "held", 4, "CC BY-NC 4.0", start=100)
    options = ("--preferences", f"free={free}", "--preferences", f"withheld={held}")
    with pytest.warns(UserWarning, match="Left out 4 triplets of withheld"):
        publish(*options, "--dry-run", "--out", tmp_path / "out")
    folder = tmp_path / "out" / "datasets" / "irg-bench"
    tables = [pq.read_table(file) for file in folder.glob("pref*/*")]
    assert {source for table in tables for source in table["source"].to_pylist()} == {"free"}
    assert "withheld" not in (folder / "README.md").read_text()
    splits = datasets.load_dataset(str(folder), "preferences", cache_dir=tmp_path / "cache")
    assert sum(splits.num_rows.values()) == 8


def test_an_update_removes_old_wheels_and_data_and_nothing_else(hub, publish):
    publish()
    heads = [repo.main.sha for repo in hub.repos.values()]
    assert publish().stdout.count("unchanged") == 6
    assert [repo.main.sha for repo in hub.repos.values()] == heads
    before = uploaded(hub)
    kept = {
        "datasets/irg-bench-store/entries/1.json",
        "datasets/irg-bench-submissions/submissions/1.zip",
        "datasets/irg-bench/NOTES.md",
    }
    stale = {"datasets/irg-bench/targets/old.parquet", "spaces/irg-bench/irg_bench-0.0.1.whl"}
    stale |= {
        f"datasets/irg-bench/{c}/old.parquet" for c in ("structures", "grounding", "frontier")
    }
    for place in kept | stale | {"spaces/irg-bench/app.py"}:
        kind, name, path = place.split("/", 2)
        where = {"repo_id": f"lab/{name}", "repo_type": kind[:-1], "path_in_repo": path}
        hub.api("ada").upload_file(path_or_fileobj=b"old", **where)

    assert "structures/old.parquet, targets/old.parquet" in publish().stdout
    assert uploaded(hub) == before | dict.fromkeys(kept, b"old")


def test_the_benchmark_is_declared_and_a_refusal_of_that_costs_nothing_else(hub, publish):
    hub.fault = lambda r: r.route == "commit" and b"Declare the benchmark" in r.raw and 400
    refused = publish("--free-plan")
    assert refused.exit_code == 0 and "eval.yaml was refused" in refused.stdout
    assert "allow-listed" in refused.stdout
    hub.fault = lambda request: None
    publish("--free-plan")

    files = hub.repo("dataset", "lab/irg-bench").files
    tasks = {task.pop("id"): task for task in yaml.safe_load(files["eval.yaml"])["tasks"]}
    assert list(tasks) == [
        "reconstruction-standard",
        "reconstruction-frontier",
        "structures-standard",
        "grounding-standard",
    ]
    for task in tasks.values():
        assert any(name.startswith("{config}/{split}".format(**task)) for name in files)


def test_the_board_gets_only_the_token_that_is_meant_for_it(hub, publish, monkeypatch):
    assert "IRG_BOARD_TOKEN" in publish().stdout
    assert hub.repo("space", BOARD).secrets == {}
    monkeypatch.setenv("IRG_BOARD_TOKEN", "hf_for_the_board")
    result = publish()
    assert hub.repo("space", BOARD).secrets == {"HF_TOKEN": "hf_for_the_board"}
    assert "hf_for_the_board" not in result.stdout + result.stderr
    assert not any(b"hf_for_the_board" in data for data in uploaded(hub).values())


def test_a_free_account_is_told_what_it_can_publish(hub, publish, tmp_path):
    refused = publish(owner="bob", user="bob")
    assert (refused.exit_code, hub.repos) == (2, {})
    assert "paid plan. --free-plan" in refused.stderr

    assert publish("--free-plan", owner="bob", user="bob").exit_code == 0
    space = hub.repo("space", "bob/irg-bench")
    assert (space.sdk, len(hub.repos)) == ("static", 3)
    assert {"index.html", "irg-bench.py"} < space.files.keys()
    address = space.files["irg-bench.py"].decode().split("# From: ")[1].split()[0]
    (tmp_path / "wheel").write_bytes(space.files[address.rpartition("/resolve/main/")[2]])
    assert zipfile.is_zipfile(tmp_path / "wheel")


def test_a_public_store_is_refused_before_anything_is_uploaded(hub, publish):
    hub.api("ada").create_repo("lab/irg-bench-store", repo_type="dataset")
    result = publish()
    assert (result.exit_code, uploaded(hub)) == (2, {})
    assert "Make it private" in result.stderr


def test_a_publication_that_is_cut_short_is_finished_by_the_next(hub, publish):
    hub.fault = lambda request: request.route == "commit" and "spaces" in request.path and 500
    result = publish()
    assert result.exit_code == 1
    assert "Run the command again" in result.stderr
    hub.fault = lambda request: None
    assert publish().stdout.count("unchanged") == 2
    assert "app.py" in hub.repo("space", BOARD).files


@pytest.mark.parametrize(
    ("options", "who", "message"),
    [
        ((), {"user": None}, "hf auth login"),
        ((), {"role": "read"}, "must have write access"),
        ((), {"user": "bob"}, "You can publish as bob, but not as lab"),
        ((), {"owner": 'a"b'}, "--owner takes"),
        ((), {"owner": "lab/irg-bench"}, "--owner takes"),
        (("--dry-run",), {}, "go together"),
        (("--out", "anywhere"), {}, "go together"),
        (("--dry-run", "--out", "."), {}, "new or empty"),
        (("--preferences", "lettres"), {}, "lettres"),
    ],
)
def test_a_mistake_creates_nothing(hub, publish, options, who, message):
    result = publish(*options, **who)
    assert (result.exit_code, hub.repos) == (2, {})
    assert message in result.stderr
