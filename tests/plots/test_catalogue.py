"""Asking the results for a plot by its name."""

import subprocess
import sys

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from reportgen import InputError
from tests.plots.cases import multiclass, trained


def test_a_plot_returns_the_axes_that_it_was_given():
    audit, ax, pair = trained(), Figure().subplots(), Figure().subplots(2, 1)
    assert audit.plot("gains", ax) is ax
    assert audit.plot("folds", pair) is pair
    assert [each.get_ylabel() for each in pair] == ["ROC AUC", "Accuracy"]


def test_without_axes_it_makes_a_figure_that_pyplot_shows():
    pyplot.switch_backend("agg")
    before = dict(matplotlib.rcParams)
    try:
        assert trained().plot("roc").figure is pyplot.gcf()
        assert trained().plot("slices_0").tolist() == pyplot.gcf().axes
        pyplot.gcf().canvas.draw()
    finally:
        pyplot.close("all")
    assert dict(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("name", "cause"),
    [("rock", 'There is no plot "rock". Did you mean "roc"?'), ("gains", 'have no plot "gains".')],
)
def test_a_wrong_name_lists_the_plots_that_apply(name, cause):
    with pytest.raises(InputError) as caught:
        multiclass(3).plot(name)
    assert str(caught.value).endswith(f'{cause} These apply: "roc" and "calibration".')


def test_too_few_axes_are_refused():
    with pytest.raises(InputError, match="needs 3 Axes, and ax holds 1"):
        trained().plot("slices_0", Figure().subplots())


def test_listing_the_plots_loads_no_numerical_library():
    code = "import sys, reportgen.plots; assert not {'matplotlib', 'numpy'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
