"""Studies spread over a Ray cluster. They give the rows that a local run gives."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

import ray

from . import _native, studies
from ._native import Error
from ._values import FilePath, Record

_SHARDS_A_CPU = 2
_Cases = dict[int, list[Record]]


def _bytes_of(name: str) -> tuple[str, bytes | None]:
    """What to call a file on a worker, and its content; a built-in name has none."""
    file, _, member = (name, "", "") if os.path.isfile(name) else name.rpartition(":")
    if not os.path.isfile(file):
        return name, None
    return Path(file).name + (f":{member}" if member else ""), Path(file).read_bytes()


def _rows(cases: _Cases) -> list[Record]:
    return [row for case in sorted(cases) for row in cases[case]]


class IncompleteStudyError(RuntimeError):
    """Some shards failed. ``rows`` holds those of the others, and ``failures`` each failed shard's error by number."""

    def __init__(self, cases: _Cases, failures: dict[int, Exception], submit: Callable[[int], Any]) -> None:
        number, error = min(failures.items())
        super().__init__(
            f"{len(failures)} of the shards failed, and retry() runs only those again; shard {number}: {error}"
        )
        self.rows, self.failures = _rows(cases), failures
        self._cases, self._submit = cases, submit

    def retry(self) -> list[Record]:
        """Runs the failed shards again, and gives the rows of the whole study."""
        return _gather(self._submit, self.failures, self._cases)


def _gather(submit: Callable[[int], Any], numbers: Iterable[int], finished: _Cases) -> list[Record]:
    cases, failures = dict(finished), {}
    for number, pending in [(number, submit(number)) for number in numbers]:
        try:
            cases.update(ray.get(pending))
        except Exception as error:
            failures[number] = error
    if not failures:
        return _rows(cases)
    first = failures[min(failures)]
    # With nothing to keep, a mistaken flag or a planner's own exception is clearer as it is.
    if not cases:
        raise first
    raise IncompleteStudyError(cases, failures, submit) from first


def _run_shard(
    version: str,
    files: Mapping[str, tuple[str, bytes | None]],
    own: Mapping[str, studies.Planner] | None,
    flags: Record,
) -> _Cases:
    if version != _native.SIMULATION_VERSION:
        raise Error(
            f"cluster: a worker has the simulation {_native.SIMULATION_VERSION}, and this process {version}; "
            "install one build everywhere"
        )
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for key, (name, content) in files.items():
            paths[key] = name if content is None else os.path.join(folder, name)
            if content is not None:
                Path(folder, name.partition(":")[0]).write_bytes(content)
        return studies.trial_by_case(paths.pop("map"), own, {**flags, **paths, "threads": 1})


def trial(
    map: FilePath = "harbour",
    *,
    own: Mapping[str, studies.Planner] | None = None,
    shards: int | None = None,
    **options: Unpack[studies.TrialOptions],
) -> list[Record]:
    """As :func:`defilade.trial`, on the cluster that ``ray.init`` has joined. Workers need no shared disk.

    A worker with another build of the simulation refuses its shard. If only some shards fail,
    :class:`IncompleteStudyError` keeps the others' rows.
    """
    flags: Record = dict(options)
    for flag in {"out", "shard", "merge", "routes", "export_cases"} & flags.keys():
        raise Error(f"{flag}: a cluster's study only gives rows; use defilade.trial")
    if not ray.is_initialized():
        ray.init()
    cpus = int(ray.cluster_resources().get("CPU", 1))
    count = max(1, min(shards or _SHARDS_A_CPU * cpus, flags.get("cases", 50)))
    named = {"map": map, "weapons": flags.pop("weapons", None)}
    files = ray.put({key: _bytes_of(os.fspath(name)) for key, name in named.items() if name is not None})
    remote: Any = ray.remote(_run_shard)

    def submit(number: int) -> Any:
        return remote.remote(_native.SIMULATION_VERSION, files, own, {**flags, "shard": f"{number}/{count}"})

    return _gather(submit, range(1, count + 1), {})
