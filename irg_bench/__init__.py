"""irg-bench: how well can two models build common ground?

What `__all__` does not list is private. Names load on first use, which keeps `irg --help` fast.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from irg_bench.api import Run, load_run, play, similarity
    from irg_bench.env import Env, EnvError
    from irg_bench.errors import InputError
    from irg_bench.games.asking import chat
    from irg_bench.games.episode import Ending, Turn
    from irg_bench.games.game import Game, Measurement, Role
    from irg_bench.games.prompts import Prompts
    from irg_bench.games.settings import Settings
    from irg_bench.messages import ChatRequest, DrawRequest, Message, Reply, Usage
    from irg_bench.metric import metric_path
    from irg_bench.targets.release import dataset_path

__version__ = "0.2.0"

__all__ = [
    "ChatRequest",
    "DrawRequest",
    "Ending",
    "Env",
    "EnvError",
    "Game",
    "InputError",
    "Measurement",
    "Message",
    "Prompts",
    "Reply",
    "Role",
    "Run",
    "Settings",
    "Turn",
    "Usage",
    "chat",
    "dataset_path",
    "load_run",
    "metric_path",
    "play",
    "similarity",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in (
            "errors",
            "messages",
            "targets.release",
            "metric",
            "games.game",
            "games.asking",
            "api",
            "env",
        ):
            module = importlib.import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
