"""Measures the manual's figures again, and prints each beside the documented one."""

import argparse
import sys

import campaign
import results
import speeds
import worth
from figure import GROUPS


def main() -> int:
    kinds = [module.__name__ for module in (campaign, results, speeds, worth)]
    parser = argparse.ArgumentParser("python3 docs/figures", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"all by default; or {', '.join([*kinds, *GROUPS])}")
    parser.add_argument("--write", action="store_true", help="put the measured figures into the manual")
    flags = parser.parse_args()
    if unknown := set(flags.groups) - {*kinds, *GROUPS}:
        parser.error(f"there is no group called {', '.join(sorted(unknown))}")

    missing = 0
    for name, measure in GROUPS.items():
        if flags.groups and not {name, measure.__module__} & set(flags.groups):
            continue
        print(f"== {name}", flush=True)
        for figure in measure():
            found = figure.find()
            documented = " ".join(found[0].split()) if found else "NOT FOUND"
            verdict = "same" if found and list(found.groups()) == figure.measured else "DIFFERS"
            print(f"{figure.path.name}: {verdict}\n  documented {documented}\n  measured   {figure.label}", flush=True)
            missing += found is None
            if found and flags.write:
                figure.write(found)
    return 1 if missing else 0


sys.exit(main())
