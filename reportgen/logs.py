"""Change what a logger lets through, for a while."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def logging_from(name: str, level: int) -> Iterator[logging.Logger]:
    """The logger, deaf to all below `level` until the block ends."""
    logger = logging.getLogger(name)
    before = logger.level
    logger.setLevel(level)
    try:
        yield logger
    finally:
        logger.setLevel(before)
