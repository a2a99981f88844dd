"""The board's web server."""

import contextlib
import importlib
import logging
import os
import shutil
import socket
import threading
import time
import warnings
from collections.abc import Callable

import gradio
import uvicorn
from fastapi import Depends, FastAPI, HTTPException
from starlette.requests import HTTPConnection

from irg_bench.archive import MAX_ARCHIVE_BYTES
from irg_bench.errors import InputError
from irg_bench.targets import TargetSet
from leaderboard import rescoring
from leaderboard.board import Board
from leaderboard.pages import views
from leaderboard.pages.app import make_blocks
from leaderboard.pages.routes import router
from leaderboard.store import Mirror

#: An upload this old was left by a server that was killed.
_STALE_SECONDS = 6 * 3600


def serve(
    store_dir: str | os.PathLike[str],
    *,
    host: str,
    port: int,
    mirror: Mirror | None = None,
    on_space: bool = False,
    background: Callable[[Board], None] | None = None,
    targets: TargetSet | None = None,
) -> None:
    """Serve until interrupted. `background` is called once, in a daemon thread of its own."""
    board = Board(store_dir, mirror=mirror, on_space=on_space, targets=targets)
    board.standings()  # A store that cannot be read is refused now, and not on every page.
    _sweep(board)
    with _listen(host, port) as listener:
        config = uvicorn.Config(make_app(board), log_level="warning", timeout_graceful_shutdown=2)
        stop = threading.Event()
        threading.Thread(target=rescoring.work, args=(board, stop), daemon=True).start()
        if background:
            threading.Thread(target=background, args=(board,), daemon=True).start()
        shown = f"[{host}]" if ":" in host else host
        print(f"The board is at http://{shown}:{listener.getsockname()[1]}", flush=True)
        server = uvicorn.Server(config)
        # Stopping cancels the streams that open pages hold, and each would log a traceback.
        logging.getLogger("uvicorn.error").addFilter(lambda record: not server.should_exit)
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])
        stop.set()


def make_app(board: Board) -> FastAPI:
    warnings.filterwarnings("ignore", "SSR mode is not supported")  # said even when it is off
    importlib.import_module("matplotlib.pyplot")  # or Gradio would, while the first visitor waits
    app = FastAPI(openapi_url=None)
    app.include_router(router(board))
    gradio.mount_gradio_app(
        app,
        make_blocks(board),
        "/",
        # Gradio's own themes fetch their fonts from another host.
        theme=gradio.themes.Base(
            primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]
        ).set(body_text_color_subdued="*neutral_600"),
        head=f"<style>{views.STYLE}</style><script>{views.SCRIPT}{views.VOTE_SCRIPT}</script>",
        footer_links=[],
        app_kwargs={"dependencies": [Depends(_upload_needs_sign_in)] if board.on_space else []},
        max_file_size=MAX_ARCHIVE_BYTES,
        blocked_paths=[str(board.store.path)],
        show_error=False,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
    )
    return app


def _upload_needs_sign_in(connection: HTTPConnection) -> None:
    """Gradio takes a file as soon as it is chosen, so anybody could fill the disk."""
    is_upload = connection.url.path.rstrip("/").endswith("/upload")
    if is_upload and "oauth_info" not in connection.session:
        raise HTTPException(401, "Sign in with your Hub account first.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=256)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def _sweep(board: Board) -> None:
    for name in ("uploads", "incoming"):
        for left in board.store.work(name).iterdir():
            with contextlib.suppress(OSError):
                if time.time() - left.stat().st_mtime > _STALE_SECONDS:
                    shutil.rmtree(left)
