"""Defilade: maps, planning, trials, matches and learning tasks, in this process and with no window.

Importing it registers the Gymnasium environments, such as ``defilade/Reach-v1``.
"""

from . import tasks
from ._batch import Snapshot
from ._native import VERSION, Error
from .envs import Env, ParallelVectorEnv, VectorEnv
from .maps import Armed, Map, Route, Tradeoff
from .matches import Match, verify
from .studies import Case, Entrant, Step, league, run, trial

__all__ = [
    "Armed",
    "Case",
    "Entrant",
    "Env",
    "Error",
    "Map",
    "Match",
    "ParallelVectorEnv",
    "Route",
    "Snapshot",
    "Step",
    "Tradeoff",
    "VectorEnv",
    "league",
    "run",
    "tasks",
    "trial",
    "verify",
]

__version__ = VERSION

tasks.register()
