"""Boards and episodes for the tests, without a run folder."""

from dataclasses import dataclass, replace

from hypothesis import strategies as st

from irg_bench.games.episode import Episode
from irg_bench.games.structures.board import COLOURS, EMPTY, SHAPES, Illegal
from irg_bench.games.structures.game import GAME
from irg_bench.games.structures.moves import Move, after
from irg_bench.games.structures.specs import spec_of
from irg_bench.messages import Reply
from irg_bench.targets.target import Target

H, V = "horizontal bridge", "vertical bridge"


def puts(text):
    """`red nut 1 2; blue h 1 2` as moves."""
    moves = []
    for piece in filter(None, text.split(";")):
        colour, shape, row, column = piece.split()
        moves.append(
            Move("put", (int(row), int(column)), {"h": H, "v": V}.get(shape, shape), colour)
        )
    return moves


def board(text):
    built = EMPTY
    for move in puts(text):
        built = after(built, move)
    return built


def target(text_or_board, description=None):
    built = board(text_or_board) if isinstance(text_or_board, str) else text_or_board
    return Target(
        id="t", category="c", load_images=tuple, spec=spec_of(built), description=description
    )


@dataclass
class Result:
    episode: Episode
    calls: list

    @property
    def measured(self):
        return GAME.measure(self.episode, {})

    def asked(self, role):
        return [call.request for call in self.calls if call.role == role]

    def said(self, role):
        return [turn.messages.get(role) for turn in self.episode.turns]


def play(goal, programmer="scripted", robot="scripted", **settings):
    """A player is a baseline's name, a function, or its replies, the last of which repeats."""
    goal = goal if isinstance(goal, Target) else target(goal)
    players = {"programmer": programmer, "robot": robot}
    game, calls = GAME.play(goal, GAME.settings.of(settings), 0), []
    try:
        call = next(game)
        while True:
            player = players[call.role]
            if isinstance(player, str):
                player = GAME.roles[call.role].baselines[player].function
            if callable(player):
                reply = player(replace(call.request, facts=call.facts))
            else:
                reply = player[: 1 + sum(c.role == call.role for c in calls)][-1]
            calls.append(call)
            call = game.send(reply if isinstance(reply, Reply) else Reply(reply))
    except StopIteration as stop:
        ending = stop.value
    episode = Episode(
        id=goal.id,
        category=goal.category,
        difficulty=None,
        target_images=(),
        spec=goal.spec,
        outcome=ending.outcome,
        reason=ending.reason,
        turns=ending.turns,
    )
    return Result(episode, calls)


# A corner of the grid, so that pieces often meet, and some fall off it.
cells = st.tuples(st.integers(6, 8), st.integers(6, 8))
put_moves = st.builds(
    Move, st.just("put"), cells, st.sampled_from(SHAPES), st.sampled_from(COLOURS)
)
moves = st.one_of(
    put_moves,
    put_moves,
    st.builds(Move, st.just("remove"), cells),
    st.builds(Move, st.just("move"), cells, to=cells),
    st.sampled_from([Move("undo"), Move("clear")]),
)


@st.composite
def boards(draw, least=0):
    built = EMPTY
    for move in draw(st.lists(put_moves, min_size=least, max_size=14)):
        try:
            built = after(built, move)
        except Illegal:
            continue
    return built or board("red nut 7 7" * bool(least))
