"""Runs a program for as long as our standard input stays open, so that it cannot outlive a parent that is killed."""

import os
import subprocess
import sys
import threading

if __name__ == "__main__":
    program = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)

    def kill_when_let_go() -> None:
        os.read(0, 1)
        program.kill()  # Temporal's state is in a database that is built for it, and a polite stop takes seconds.

    threading.Thread(target=kill_when_let_go, daemon=True).start()
    sys.exit(program.wait())
