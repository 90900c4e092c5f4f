"""Studies spread over a Ray cluster. They give the rows that a local run gives."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ray

from . import studies
from ._native import Error
from ._text import FilePath, Record

_SHARDS_A_CPU = 2


def _bytes_of(name: str) -> tuple[str, bytes | None]:
    """What to call a file on a worker, and its content; a built-in name has none."""
    file, _, member = (name, "", "") if os.path.isfile(name) else name.rpartition(":")
    if not os.path.isfile(file):
        return name, None
    return Path(file).name + (f":{member}" if member else ""), Path(file).read_bytes()


def _run_shard(
    files: Mapping[str, tuple[str, bytes | None]], own: Mapping[str, studies.Planner] | None, flags: Record
) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for key, (name, content) in files.items():
            paths[key] = name if content is None else os.path.join(folder, name)
            if content is not None:
                Path(folder, name.partition(":")[0]).write_bytes(content)
        return studies.trial(paths.pop("map"), own=own, **{**flags, **paths, "threads": 1})


def trial(
    map: FilePath = "harbour",
    *,
    own: Mapping[str, studies.Planner] | None = None,
    shards: int | None = None,
    **flags: Any,
) -> list[Record]:
    """As :func:`defilade.trial`, on the cluster that ``ray.init`` has joined. Workers need no shared disk.

    It takes the studies that have cases: ``routes``, ``thesis`` and ``tactics``.
    """
    for flag in {"out", "shard", "merge", "routes", "export_cases"} & flags.keys():
        raise Error(f"{flag}: a cluster's study only gives rows; use defilade.trial")
    if flags.get("study") in ("crowd", "forage"):
        raise Error(f"study: the {flags['study']} study has no cases to share out; use defilade.trial")
    if not ray.is_initialized():
        ray.init()
    cpus = int(ray.cluster_resources().get("CPU", 1))
    count = max(1, min(shards or _SHARDS_A_CPU * cpus, flags.get("cases", 50)))
    named = {"map": map, "weapons": flags.pop("weapons", None)}
    files = ray.put({key: _bytes_of(os.fspath(name)) for key, name in named.items() if name is not None})
    remote: Any = ray.remote(_run_shard)
    parts = ray.get([remote.remote(files, own, {**flags, "shard": f"{index + 1}/{count}"}) for index in range(count)])
    return sorted((row for part in parts for row in part), key=lambda row: row["row"])
