"""Runs the programs that the figures come from."""

import json
import os
import re
import shlex
import subprocess
import sys
from typing import Any

from figure import ROOT

CARGO_FLAGS = ["--release", "--quiet", *shlex.split(os.environ.get("CARGO_FLAGS", ""))]


def output(*command: str) -> str:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def program() -> str:
    if "DEFILADE" not in os.environ:
        output("cargo", "build", *CARGO_FLAGS)
        folder = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1"))["target_directory"]
        os.environ["DEFILADE"] = f"{folder}/release/defilade"
    return os.environ["DEFILADE"]


def defilade(arguments: str) -> Any:
    return json.loads(output(program(), *shlex.split(arguments), "--json"))


def cost(arguments: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one command, by GNU time. A child of Python would inherit Python's peak."""
    command = ["/usr/bin/time", "--format=%e %M", program(), *shlex.split(arguments)]
    time_s, peak_kb = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()[-2:]
    return float(time_s), float(peak_kb) / 1000


def test(*filters: str) -> str:
    return output("cargo", "test", *CARGO_FLAGS, "--lib", "--", "--nocapture", "--include-ignored", *filters)


def example(name: str) -> str:
    return output("cargo", "run", *CARGO_FLAGS, "--example", name)


def python(script: str) -> str:
    """With the package that `./run-tests` installs."""
    return output(str(ROOT / "target/venv/bin/python"), script)


def numbers(text: str, after: str) -> list[float]:
    """Those on the rest of the first line that has ``after``."""
    rest = text[text.index(after) + len(after) :].partition("\n")[0]
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", rest)]
