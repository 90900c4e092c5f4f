"""The ``defilade`` command, without the window."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would not run until the command was over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["defilade", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
