"""The process that parses transcripts for a `workers.WorkerPool`.

It reads pickled tasks from standard input, and answers each with its events. It ends when that input does,
however the scanner ends.
"""

import contextlib
import os
import pickle
import sys

from core import loading


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever is printed must not land among the answers
    loading.set_up_django()

    from transcripts.scanning import workers

    parser = workers.TaskParser()
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        events: object = []  # the first answer says that it is ready
        while True:
            pickle.dump(events, answers)
            answers.flush()
            events = parser.parse(pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    main()
