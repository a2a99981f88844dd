"""Any game as an environment, in which the caller plays one role."""

from irg_bench.env.environment import Env
from irg_bench.env.shared import EnvError

__all__ = ["Env", "EnvError"]
