"""Where the command's process starts, from its script or from `python -m reportgen`."""

import atexit
import gc
import os


def start() -> None:
    """Suit the interpreter to a short life that is mostly imports, then run the command."""
    # Fits get their own workers, and idle BLAS threads would spin on the cores that those need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector walks every imported module again and again, and once more on exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from reportgen.cli import main

    main()


if __name__ == "__main__":
    start()
