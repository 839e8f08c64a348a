"""A stage's command can ask the run that started DVC to do its work.

That process has the libraries loaded and its workers started, which would cost each stage seconds. DVC hands
its own standard streams to a stage, so the request is a line of output, and the answer is a line of input.
"""

import os
import sys

# Names the pipe that the run reads. A stage whose output is redirected would wait for ever.
PIPE_VARIABLE = "FAULTLENS_RUN_PIPE"
REQUEST = "faultlens asks for the stage "


def pipe_id(descriptor: int) -> str:
    return str(os.fstat(descriptor).st_ino)


def is_run_listening() -> bool:
    return PIPE_VARIABLE in os.environ and os.environ[PIPE_VARIABLE] == pipe_id(1)


def ask_run(*words: str) -> int:
    """Waits until the run has done the stage, and gives the exit status. It is 1 if the run has died."""
    print(f"\n{REQUEST}{' '.join(words)}", flush=True)
    return int(sys.stdin.readline() or 1)
