"""A process that submits its own name for each revision that it is told of, and prints what it was answered."""

import sys

from sqlalchemy import create_engine

from settle import Authority, Committed, Work
from tests.settle.forms import locked


def answer_for(revision):
    return Work("answer", 1, str(revision))


def main(url, name):
    engine = create_engine(url)
    for line in sys.stdin:
        with locked(engine) as scope:
            outcome = scope.submit(Authority("report", int(line), 0), answer_for(int(line)), name)
        print("committed" if isinstance(outcome, Committed) else outcome.reason, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
