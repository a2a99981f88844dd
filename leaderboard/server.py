"""The board's web server."""

import os
from collections.abc import Callable

from leaderboard.board import Board
from leaderboard.store import Mirror


def serve(
    store_dir: str | os.PathLike[str],
    *,
    host: str,
    port: int,
    mirror: Mirror | None = None,
    on_space: bool = False,
    background: Callable[[Board], None] | None = None,
) -> None:
    """Serve until interrupted. `background` is called once, in a daemon thread of its own."""
    raise NotImplementedError
