"""Defilade: maps, planning, trials, matches and learning tasks, in this process and with no window.

Importing it registers the Gymnasium environments, such as ``defilade/Reach-v1``.
"""

from . import tasks
from ._native import Error
from .envs import Env, VectorEnv
from .maps import Armed, Map, Route, Tradeoff
from .matches import Match, verify
from .studies import Case, Step, league, run, trial

__all__ = [
    "Armed",
    "Case",
    "Env",
    "Error",
    "Map",
    "Match",
    "Route",
    "Step",
    "Tradeoff",
    "VectorEnv",
    "league",
    "run",
    "tasks",
    "trial",
    "verify",
]

tasks.register()
