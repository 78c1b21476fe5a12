"""Where the command's process starts, from its script or from `python -m reportgen`."""

import atexit
import gc
import os
import sys


def start() -> None:
    """Suit the interpreter to a short life that is mostly imports, then run the command."""
    # Fits get their own workers, and idle BLAS threads would spin on the cores that those need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector walks every imported module again and again, and once more on exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A thread that returns from NumPy should not wait long behind one that is importing.
    sys.setswitchinterval(0.0002)
    from reportgen.cli import main

    main()


if __name__ == "__main__":
    start()
