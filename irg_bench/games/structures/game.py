"""The structure-building game, assembled."""

from irg_bench.games.game import Game, Role
from irg_bench.games.structures import baselines, film, measures, rules
from irg_bench.games.structures.board_files import read_boards
from irg_bench.games.structures.requests import PROMPTS
from irg_bench.games.structures.settings import StructuresSettings
from irg_bench.games.tracks import Track
from irg_bench.io.files import digest

GAME = Game(
    name="structures",
    about="A Programmer tells a Robot how to stack pieces on a grid that only the Programmer can "
    "see, and the score is the percentage of boards built exactly.",
    tracks=(Track(config="structures", about="Generated boards, in at most 15 turns."),),
    roles={
        "programmer": Role("chat", "scripted", baselines.PROGRAMMERS),
        "robot": Role("chat", "hf:HuggingFaceTB/SmolVLM-256M-Instruct", baselines.ROBOTS),
    },
    settings=StructuresSettings,
    prompts_hash=digest([rules.RULES_VERSION, PROMPTS]),
    measure_labels=measures.LABELS,
    play=rules.play,
    most_calls=rules.most_calls,
    measure=measures.measure,
    view=film.view,
    frame=290,
    by_turn_note="The share of episodes that were solved, with the board right from that turn on.",
    pooled=measures.pooled,
    breakdowns=measures.BREAKDOWNS,
    idle=lambda settings: ("programmer",) if settings.alone else (),
    reader=read_boards,
    check=rules.check,
    table_settings=("view",),
)
