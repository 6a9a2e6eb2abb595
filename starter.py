"""The `nightdesk` command."""

import atexit
import gc

from nightdesk.cli import app


def main() -> None:
    # Nearly all that a command allocates is modules. Searching them for cycles is wasted, and most of all at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    app(prog_name="nightdesk")


if __name__ == "__main__":
    main()
