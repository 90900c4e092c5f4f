"""Defilade: maps, planning, trials, matches and learning tasks, in this process and with no window.

Importing it registers the Gymnasium environments, such as ``defilade/Reach-v1``.
"""

from . import tasks
from ._native import Error
from .envs import Env, VectorEnv
from .maps import Map, Route
from .matches import Match
from .studies import Case, Step, run, trial

__all__ = ["Case", "Env", "Error", "Map", "Match", "Route", "Step", "VectorEnv", "run", "tasks", "trial"]

tasks.register()
