import hashlib
import http.server
import json
import os
import shutil
import threading
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from irg_bench.errors import InputError
from irg_bench.io import hub

COMMIT = "a1" * 20


@pytest.fixture
def folder(tmp_path):
    model = tmp_path / "tuned"
    model.mkdir()
    (model / "config.json").write_text("{}")
    (model / "model.safetensors").write_bytes(bytes(2_000_000))
    return model


@pytest.fixture
def local_hub(tmp_path, monkeypatch):
    state = SimpleNamespace(status=200, code="")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(state.status)
            self.send_header("X-Error-Code", state.code)
            self.end_headers()
            self.wfile.write(json.dumps({"id": "lab/model", "sha": COMMIT}).encode())

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        template = constants.ENDPOINT + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield state
        server.shutdown()


def test_a_hub_id_resolves_to_its_commit_and_again_when_offline(local_hub, monkeypatch):
    assert hub.resolve("lab/model").version == {"revision": COMMIT}
    for status in (503, 429):
        local_hub.status = status
        assert hub.resolve("lab/model").commit == COMMIT
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert hub.resolve("lab/model").commit == COMMIT
    with pytest.raises(InputError, match="has not been downloaded"):
        hub.resolve("lab/other")


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (404, "RepoNotFound", "neither a local folder nor a model"),
        (403, "GatedRepo", "Accept its terms"),
        (404, "RevisionNotFound", "no revision 'v2'"),
    ],
)
def test_the_hubs_refusals_name_the_fix(local_hub, status, code, message):
    local_hub.status, local_hub.code = status, code
    with pytest.raises(InputError, match=message):
        hub.resolve("lab/model", "v2")


@pytest.mark.slow
def test_a_gated_diffusers_model_is_called_gated(local_hub, tmp_path):
    import diffusers

    local_hub.status, local_hub.code = 403, "GatedRepo"
    with pytest.raises(InputError, match="Accept its terms"), hub.loading("lab/model"):
        diffusers.DiffusionPipeline.load_config("lab/model", cache_dir=tmp_path)


def test_mistaken_paths_are_named(folder, tmp_path):
    for path, message in [
        (folder / "checkpoint-9", "There is no folder"),
        (folder / "config.json", "is a file"),
        (tmp_path, "holds no model"),
    ]:
        with pytest.raises(InputError, match=message):
            hub.resolve(str(path))


def test_a_folders_hash_ignores_its_place_and_training_state(folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "elsewhere" / "tuned")
    shutil.copytree(folder, moved / "checkpoint-500")
    for name in ("optimizer.pt", "scheduler.pt", "rng_state_0.pth", "trainer_state.json", "a.md"):
        (moved / name).write_text("anything")
    here, there = hub.resolve(str(folder)), hub.resolve(str(moved))
    assert (there.name, there.version) == ("tuned", here.version)


@pytest.mark.parametrize(
    "name", ["config.json", "chat_template.jinja", "merges.txt", "scheduler/scheduler_config.json"]
)
def test_a_folders_hash_covers_its_configuration(folder, name):
    (folder / "model_index.json").write_text('{"scheduler": ["diffusers", "DDIMScheduler"]}')
    (folder / "scheduler").mkdir()
    before = hub.resolve(str(folder))
    (folder / name).write_text("changed")
    assert hub.resolve(str(folder)).weights != before.weights


def test_big_files_are_read_once_yet_a_change_with_the_same_date_is_seen(folder, monkeypatch):
    weights = folder / "model.safetensors"
    os.utime(weights, (1e9, 1e9))
    before = hub.resolve(str(folder))
    read, real = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda f, h: read.append(f.name) or real(f, h))
    assert hub.resolve(str(folder)) == before
    assert str(weights) not in read
    stamp = weights.stat().st_ctime_ns
    while weights.stat().st_ctime_ns == stamp:
        weights.write_bytes(b"\1" * 2_000_000)
        os.utime(weights, (1e9, 1e9))
    assert hub.resolve(str(folder)) != before


def test_a_gpu_is_preferred_and_an_absent_one_is_refused(monkeypatch):
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    assert [hub.choose_device(name) for name in (None, "1", "cpu")] == ["cuda:0", "cuda:1", "cpu"]
    with pytest.raises(InputError, match="It has: cuda:0, cuda:1, cpu"):
        hub.choose_device("mps")
