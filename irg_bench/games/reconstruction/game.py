"""The reconstruction game, assembled."""

from irg_bench.games.game import Game, Role
from irg_bench.games.reconstruction import measures, rules
from irg_bench.games.reconstruction.baselines import players
from irg_bench.games.reconstruction.requests import PROMPTS
from irg_bench.games.reconstruction.settings import ReconstructionSettings
from irg_bench.io.files import digest

GAME = Game(
    name="reconstruction",
    config="targets",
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
