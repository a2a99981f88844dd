"""What the board Space's `app.py` runs."""

import logging
import os
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.utils.tqdm import disable_progress_bars

from irg_bench.errors import InputError
from leaderboard.board import Board
from leaderboard.hub.mirror import HubMirror
from leaderboard.hub.pull_requests import PullRequests
from leaderboard.pages.server import serve

_SECONDS_BETWEEN_ROUNDS = 60

_log = logging.getLogger(__name__)


def main(*, store: str, submissions: str) -> None:
    """Off a Space it serves an empty board for a look, and leaves both repositories alone."""
    port = int(os.environ.get("GRADIO_SERVER_PORT", "7860"))
    with tempfile.TemporaryDirectory(prefix="irg-store-") as folder:
        if not os.environ.get("SPACE_ID"):
            print("This is not a Space: the board is empty and keeps nothing.", file=sys.stderr)
            serve(folder, host="127.0.0.1", port=port)
            return
        disable_progress_bars()
        api = HfApi()
        mirror = HubMirror(api, store, Path(folder))
        try:
            mirror.restore()
        except InputError as error:
            sys.exit(f"Error: {error}")
        # A Space with a domain of its own lists several hosts.
        address = "https://" + os.environ["SPACE_HOST"].split(",")[0]
        requests = PullRequests(api, submissions, address)

        def keep_up(board: Board) -> None:
            while True:
                one_round(board, mirror, requests)
                time.sleep(_SECONDS_BETWEEN_ROUNDS)

        host = os.environ.get("GRADIO_SERVER_NAME", "0.0.0.0")
        serve(folder, host=host, port=port, mirror=mirror, on_space=True, background=keep_up)


def one_round(board: Board, mirror: HubMirror, requests: PullRequests) -> None:
    try:
        if mirror.pull():
            board.arrival.set()
        requests.pick_up(board)
    except Exception as error:  # the Hub is away; the next round makes up for it
        _log.warning("Could not catch up with the Hub: %s", error)
