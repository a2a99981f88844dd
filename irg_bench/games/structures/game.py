"""The structure-building game, assembled."""

from pathlib import Path

from irg_bench.games.game import Game, Role
from irg_bench.games.presentation import Presentation, Ranking
from irg_bench.games.prompts import Prompts
from irg_bench.games.structures import baselines, film, measures, rules
from irg_bench.games.structures.board_files import read_boards
from irg_bench.games.structures.settings import StructuresSettings
from irg_bench.games.tracks import Track
from irg_bench.games.version_1 import structures as v1
from irg_bench.games.version_1.marks import with_old_marks

GAME = Game(
    name="structures",
    tracks=(Track(config="structures", about="Generated boards, in at most 15 turns."),),
    roles={
        "programmer": Role(
            "chat",
            "scripted",
            baselines.PROGRAMMERS,
            help="Sees the target board and instructs the robot.",
        ),
        "robot": Role(
            "chat",
            "hf:HuggingFaceTB/SmolVLM-256M-Instruct",
            baselines.ROBOTS,
            help="Builds on the board from the programmer's words.",
        ),
    },
    settings=StructuresSettings,
    prompts=Prompts.read(Path(__file__).parent / "prompts"),
    version=rules.RULES_VERSION,
    earlier={1: with_old_marks(rules.play, ask_or_done=v1.ask_or_done, read_answer=v1.read_answer)},
    rules=rules.play,
    most_calls=rules.most_calls,
    measure=measures.measure,
    idle=lambda settings: ("programmer",) if settings.alone else (),
    reader=read_boards,
    check=rules.check,
    presentation=Presentation(
        about="A Programmer tells a Robot how to stack pieces on a grid that only the Programmer "
        "can see, and the score is the percentage of boards built exactly.",
        view=film.view,
        frame=290,
        by_turn_note="The share of episodes that were solved, with the board right from "
        "that turn on.",
        measure_labels=measures.LABELS,
        pooled=measures.pooled,
        breakdowns=measures.BREAKDOWNS,
    ),
    ranking=Ranking(table_settings=("view",)),
)
