"""The grounding game, assembled."""

from pathlib import Path

from irg_bench.games.game import Game, Role
from irg_bench.games.grounding import hawkins, measures, own_images, rounds, rules, view
from irg_bench.games.grounding.baselines import players
from irg_bench.games.grounding.settings import GroundingSettings
from irg_bench.games.presentation import Analyses, Presentation, Ranking
from irg_bench.games.prompts import Prompts
from irg_bench.games.tracks import Track
from irg_bench.games.version_1 import grounding as v1
from irg_bench.games.version_1.marks import with_old_marks

GAME = Game(
    name="grounding",
    tracks=(Track(config="grounding", about="Generated sets of similar pictures."),),
    roles={
        "director": Role(
            "chat",
            "scripted",
            players.DIRECTORS,
            help="Knows the target and answers the matcher's questions.",
        ),
        "matcher": Role(
            "chat",
            "hf:HuggingFaceTB/SmolVLM-256M-Instruct",
            players.MATCHERS,
            help="Must find each target among the candidates.",
        ),
    },
    settings=GroundingSettings,
    prompts=Prompts.read(Path(__file__).parent / "prompts"),
    version=rules.RULES_VERSION,
    earlier={
        1: with_old_marks(
            rules.play, read_move=v1.read_move, verdict=v1.verdict, no_move=v1.NO_MOVE
        )
    },
    rules=rules.play,
    most_calls=rules.most_calls,
    measure=measures.measure,
    idle=rules.idle,
    reader=lambda path: hawkins.read(path) or own_images.read(path),
    check=rounds.check,
    presentation=Presentation(
        about="A matcher must find the picture that a director means among similar candidates, "
        "and the score is the percentage of targets chosen correctly.",
        view=view.view,
        frame=300,
        by_turn_note="Targets that ended right and took at most this many of the matcher's turns.",
        measure_labels=measures.LABELS,
        pooled=measures.pooled,
        breakdowns=measures.BREAKDOWNS,
    ),
    analyses=Analyses(reference={"protocol": "static"}),
    ranking=Ranking(table_settings=("protocol",), table_roles=("director",)),
)
