"""Every proxy here is a loopback server, and a name under .invalid is only ever sent to one."""

import os
from urllib.parse import urlsplit

import huggingface_hub
import pytest
from huggingface_hub.utils import _http

from irg_bench.errors import InputError
from irg_bench.io import hub
from irg_bench.io.proxies import proxy_for
from irg_bench.players.backend import TryAgain
from tests.servers.inference import InferenceServer
from tests.servers.loopback import Answer, Loopback
from tests.servers.openai import CHAT_MODEL, OpenAIServer
from tests.servers.providers import ANTHROPIC, GEMINI, HUB, OPENAI, asking, backend, each

FAR = f"openai:{CHAT_MODEL},base_url=http://gpu.invalid/v1"


class Proxy(Loopback):
    status = 502

    def read(self, call):
        return Answer(self.status, b"<html>No route</html>", {"Content-Type": "text/html"})


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    yield
    huggingface_hub.set_client_factory(_http.default_client_factory)


@each(OPENAI, ANTHROPIC, GEMINI, HUB)
def test_a_model_on_this_machine_is_called_directly(provider, monkeypatch):
    with Proxy() as proxy, provider.serving(key=None) as server:
        if isinstance(server, InferenceServer):
            huggingface_hub.set_client_factory(_http.default_client_factory)
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("http", "socks"))
        player = backend(f"{provider.name}:{provider.model},base_url={server.url}")
        player.prepare()
        assert player(asking()).text
    assert not proxy.calls


def test_another_host_is_called_through_the_proxy(monkeypatch):
    class Forwarding(OpenAIServer):
        def read(self, call):
            call.path = urlsplit(call.path).path
            return super().read(call)

    with Forwarding() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin.removeprefix("http://"))
        assert backend(FAR)(asking()).text
    assert proxy.paid[0].headers["Host"] == "gpu.invalid"


@pytest.mark.parametrize("fault", [403, 407, 502, "stopped", "no tunnel", "ftp"])
def test_a_proxys_failure_names_the_setting_and_not_its_password(fault, monkeypatch):
    with Proxy() as stopped:
        pass
    with Proxy() as proxy:
        proxy.status = fault
        address = (stopped if fault == "stopped" else proxy).url.replace("//", "//me:hunter2@")
        monkeypatch.setenv(
            "all_proxy", address.replace("http", "ftp" if fault == "ftp" else "http")
        )
        player = backend(FAR.replace("http", "https") if fault == "no tunnel" else FAR)
        with pytest.raises(InputError, match=r"all_proxy.*gpu\.invalid to no_proxy") as early:
            player.prepare()
        with pytest.raises(TryAgain, match="all_proxy") as late:
            player(asking())
    assert "hunter2" not in f"{early.value} {late.value}"


def test_a_download_names_the_proxy_too(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", "https://hub.invalid")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with Proxy() as proxy, pytest.raises(InputError, match="proxy in https_proxy"):
        monkeypatch.setenv("https_proxy", proxy.url)
        hub.resolve("lab/model")


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        *((host, True) for host in ("localhost", "::1", "0.0.0.0", "127.0.0.2", "10.1.2.3")),
        *((host, True) for host in ("fd00::7", "a.lab.test", "b.corp.test", "gpu7")),
        *((host, False) for host in ("192.168.0.9", "gpu8", "notlab.test")),
    ],
)
def test_each_form_of_no_proxy(host, direct, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://proxy.invalid:1080")
    monkeypatch.setenv("no_proxy", "10.0.0.0/8, fd00::/8,.lab.test,*.corp.test,gpu7,")
    expected = None if direct else ("all_proxy", "socks5://proxy.invalid:1080")
    assert proxy_for("http", host) == expected
