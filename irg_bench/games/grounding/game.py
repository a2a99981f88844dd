"""The grounding game, assembled."""

from irg_bench.games.game import Game, Role
from irg_bench.games.grounding import hawkins, measures, own_images, rounds, rules, view
from irg_bench.games.grounding.baselines import players
from irg_bench.games.grounding.requests import PROMPTS
from irg_bench.games.grounding.settings import GroundingSettings
from irg_bench.games.tracks import Track
from irg_bench.io.files import digest

GAME = Game(
    name="grounding",
    about="A matcher must find the picture that a director means among similar candidates, "
    "and the score is the percentage of targets chosen correctly.",
    tracks=(Track(config="grounding", about="Generated sets of similar pictures."),),
    roles={
        "director": Role("chat", "scripted", players.DIRECTORS),
        "matcher": Role("chat", "hf:HuggingFaceTB/SmolVLM-256M-Instruct", players.MATCHERS),
    },
    settings=GroundingSettings,
    prompts_hash=digest([rules.RULES_VERSION, PROMPTS]),
    measure_labels=measures.LABELS,
    play=rules.play,
    most_calls=rules.most_calls,
    measure=measures.measure,
    view=view.view,
    frame=300,
    by_turn_note="Targets that ended right and took at most this many of the matcher's turns.",
    pooled=measures.pooled,
    breakdowns=measures.BREAKDOWNS,
    idle=rules.idle,
    reader=lambda path: hawkins.read(path) or own_images.read(path),
    check=rounds.check,
    table_settings=("protocol",),
    table_roles=("director",),
    reference={"protocol": "static"},
)
