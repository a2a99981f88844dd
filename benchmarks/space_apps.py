"""Starting a Space's folder on loopback, as the Hub starts it: `python app.py`."""

import contextlib
import os
import socket
import subprocess
import tempfile

import httpx2
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed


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
                raise RuntimeError(f"app.py ended:\n{log.read()}")
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        try:
            Retrying(
                retry=retry_if_not_result(bool), stop=stop_after_delay(300), wait=wait_fixed(0.1)
            )(answers)
            page(url)
            yield url
        finally:
            app.kill()
            app.wait()


def page(url):
    answer = httpx2.get(url, follow_redirects=True, trust_env=False, timeout=120)
    return answer.raise_for_status().text
