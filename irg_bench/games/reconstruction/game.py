"""The reconstruction game, assembled."""

from pathlib import Path

from irg_bench.games.game import Game, Role
from irg_bench.games.presentation import Analyses, Control, Presentation, Ranking
from irg_bench.games.prompts import Prompts
from irg_bench.games.reconstruction import measures, rules
from irg_bench.games.reconstruction.baselines import players
from irg_bench.games.reconstruction.settings import ReconstructionSettings
from irg_bench.games.tracks import Track
from irg_bench.games.version_1 import done
from irg_bench.games.version_1.marks import with_old_marks

GAME = Game(
    name="reconstruction",
    tracks=(
        Track(
            config="targets",
            about="Figures, scenes and photographs in 10 turns of 200 tokens, which suits weaker "
            "pairs and image generators.",
        ),
        Track(
            name="frontier",
            config="frontier",
            settings={"max_turns": 5, "budget": 60},
            about="Real pictures and dense generated ones in 5 turns of 60 tokens, for pairs that "
            "score near 100 on the standard track.",
        ),
    ),
    roles={
        "describer": Role(
            "chat",
            "hf:HuggingFaceTB/SmolVLM-256M-Instruct",
            players.DESCRIBERS,
            help="Sees the target and instructs the generator.",
        ),
        "generator": Role(
            "draw",
            "sketch",
            players.GENERATORS,
            help="Draws from the describer's words, and never sees the target.",
        ),
    },
    settings=ReconstructionSettings,
    prompts=Prompts.read(Path(__file__).parent / "prompts"),
    version=rules.RULES_VERSION,
    earlier={1: with_old_marks(rules.play, ask_or_done=done.ask_or_done)},
    rules=rules.play,
    most_calls=rules.most_calls,
    renderings=measures.renderings,
    measure=measures.measure,
    presentation=Presentation(
        about="A describer talks an image generator into redrawing a picture that it cannot see, "
        "and a judge scores the last rendering from 0 (unrelated) to 100 (identical).",
        view=measures.view,
        measure_labels=measures.LABELS,
    ),
    analyses=Analyses(
        refines=True,
        budget="budget",
        control="control",
        controls=(
            Control("blind"),
            Control("redraw", corrects=False, resamples=True),
            Control("one-message", corrects=False),
        ),
    ),
    ranking=Ranking(open_settings=("mode",)),
)
