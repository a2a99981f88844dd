"""The reconstruction game, assembled."""

from irg_bench.files import digest
from irg_bench.games.game import Game, Role
from irg_bench.games.reconstruction import baselines, measures, rules
from irg_bench.games.reconstruction.requests import PROMPTS
from irg_bench.games.reconstruction.settings import ReconstructionSettings

GAME = Game(
    name="reconstruction",
    config="targets",
    roles={
        "describer": Role("chat", "hf:HuggingFaceTB/SmolVLM-256M-Instruct", baselines.DESCRIBERS),
        "generator": Role("draw", "sketch", baselines.GENERATORS),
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
