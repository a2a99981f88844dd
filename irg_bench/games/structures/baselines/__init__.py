"""Scripted players, so that either role can be tested by itself. They are baselines, not models."""

from irg_bench.games.structures.baselines import programmer, robot
from irg_bench.players.player import Baseline

PROGRAMMERS = {
    "scripted": Baseline(programmer.scripted, 1),
    "recorded": Baseline(programmer.recorded, 1, needs="description"),
}
ROBOTS = {"scripted": Baseline(robot.scripted, 2)}
