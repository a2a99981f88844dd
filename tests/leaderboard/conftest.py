import functools

import pytest

from leaderboard.board import Board
from tests.leaderboard.boards import Maker, new_board


@pytest.fixture(scope="session")
def maker(tmp_path_factory):
    return Maker(tmp_path_factory.mktemp("archives"))


@pytest.fixture
def board(tmp_path, maker):
    return new_board(tmp_path / "store", maker.targets)


@pytest.fixture
def command(irg, board, monkeypatch):
    """`irg leaderboard` on `board`, whose targets are the toy ones."""
    monkeypatch.setattr("leaderboard.board.Board", functools.partial(Board, targets=board.targets))
    return lambda *arguments: irg("leaderboard", *arguments, "--store", board.store.path)
