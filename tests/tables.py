"""Loading a table written in the test itself."""

import numpy as np
import pandas as pd
import pytest

from reportgen.dataset.load import load
from reportgen.errors import InputError
from reportgen.settings.model import Settings


@pytest.fixture
def read(tmp_path):
    """Load CSV text or bytes, a path or a DataFrame. The target is "y" unless it is given."""

    def place(table, name):
        if isinstance(table, str) and "\n" in table:
            table = table.encode()
        if isinstance(table, bytes):
            (tmp_path / name).write_bytes(table)
            return tmp_path / name
        return table

    def read(table, *, name="table.csv", train=None, saved=(), now=None, **options):
        settings = Settings(
            data=place(table, name),
            train=place(train, "train.csv"),
            **{"target": "y", "root": tmp_path, **options},
        )
        return load(settings, saved, now=now)

    return read


@pytest.fixture
def refusal(read):
    """The message with which a table is refused."""

    def refusal(table, **options):
        with pytest.raises(InputError) as caught:
            read(table, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def scored():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"y": rng.integers(0, 2, 40), "s": rng.random(40)})


@pytest.fixture
def assert_scored(scored):
    def assert_scored(dataset):
        assert dataset.y_true.tolist() == scored.y.tolist()
        assert dataset.given[0].test.scores.tolist() == scored.s.tolist()

    return assert_scored


@pytest.fixture
def feature(read):
    """The dataset for a CSV whose only feature, "x", has these cells."""

    def feature(cells, separator=",", **options):
        table = pd.DataFrame({"y": np.arange(len(cells)) % 2, "x": cells})
        return read(table.to_csv(index=False, sep=separator), features="x", **options)

    return feature
