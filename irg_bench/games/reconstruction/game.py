"""The reconstruction game, assembled."""

from irg_bench.games.game import Game, Role
from irg_bench.games.reconstruction import measures, rules
from irg_bench.games.reconstruction.baselines import players
from irg_bench.games.reconstruction.requests import PROMPTS
from irg_bench.games.reconstruction.settings import ReconstructionSettings
from irg_bench.games.tracks import Track
from irg_bench.io.files import digest

GAME = Game(
    name="reconstruction",
    about="A describer talks an image generator into redrawing a picture that it cannot see, "
    "and a judge scores the last rendering from 0 (unrelated) to 100 (identical).",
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
        "describer": Role("chat", "hf:HuggingFaceTB/SmolVLM-256M-Instruct", players.DESCRIBERS),
        "generator": Role("draw", "sketch", players.GENERATORS),
    },
    settings=ReconstructionSettings,
    prompts_hash=digest([rules.RULES_VERSION, PROMPTS]),
    measure_labels=measures.LABELS,
    play=rules.play,
    most_calls=rules.most_calls,
    comparisons=measures.comparisons,
    measure=measures.measure,
    view=measures.view,
    by_turn_note="An episode that has ended keeps its last score.",
    open_settings=("mode",),
)
