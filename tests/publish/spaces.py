"""Starting a Space's folder on loopback, as the Hub starts it: `python app.py`."""

import contextlib
import os
import socket
import subprocess
import tempfile

import httpx2

from tests.toys import wait_until


def space_variables(hub, owner):
    """What a Space is given. Sign-in, like all else, points at the stand-in."""
    return hub.environment(owner) | {
        "SPACE_ID": f"{owner}/irg-bench-leaderboard",
        "SPACE_HOST": "board.example",
        "SYSTEM": "spaces",
        "OAUTH_CLIENT_ID": "id",
        "OAUTH_CLIENT_SECRET": "secret",
        "OAUTH_SCOPES": "openid profile",
        "OPENID_PROVIDER_URL": hub.url,
    }


@contextlib.contextmanager
def running(command, folder, variables):
    """Yields the app's address once its front page answers."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as log:
        where = {"GRADIO_SERVER_NAME": "127.0.0.1", "GRADIO_SERVER_PORT": str(port)}
        env = os.environ | variables | where | {"GRADIO_ANALYTICS_ENABLED": "0", "TMPDIR": scratch}
        app = subprocess.Popen([*command, "app.py"], cwd=folder, env=env, stdout=log, stderr=log)

        def answers():
            if app.poll() is not None:
                log.seek(0)
                raise AssertionError(f"app.py ended:\n{log.read()}")
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(answers, seconds=300)
            page(url)
            yield url
        finally:
            app.kill()
            app.wait()


def page(url):
    answer = httpx2.get(url, follow_redirects=True, trust_env=False, timeout=120)
    return answer.raise_for_status().text
