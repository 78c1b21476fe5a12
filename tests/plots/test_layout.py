"""The report's margins, measured in DejaVu Sans: the widest font that a reader is likely to get."""

import io
from functools import partial
from itertools import combinations

from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text

from reportgen.plots import PLOTS, available
from reportgen.plots.layout import lay_out, report_style
from tests.plots.cases import CASES, every_case, model, results


class Recorder(RendererSVG):
    """Keeps the texts that are really drawn. An axis also owns some that it does not show."""

    def draw_text(self, *args, mtext=None, **options):
        self.texts.append(mtext)


def laid_out(audit, name):
    """The axes, and the box of each text."""
    entry = PLOTS[name]
    with report_style():
        figure = Figure(entry.size(audit), dpi=72)
        renderer = Recorder(*figure.bbox.size, io.StringIO())
        renderer.texts = []
        axes = lay_out(figure, entry.count(audit), partial(entry.draw_on, results=audit), renderer)
        figure.draw(renderer)
        # A line's box is a little taller than its letters.
        return axes, [
            (text.get_text(), Text.get_window_extent(text, renderer).padded(0, -0.5))
            for text in renderer.texts
        ]


@every_case
def test_no_text_is_clipped_or_touches_other_text(case):
    audit = CASES[case]()
    for name in available(audit):
        axes, boxes = laid_out(audit, name)
        assert len(boxes) > 8
        for text, box in boxes:
            assert axes[0].figure.bbox.count_contains(box.corners()) == 4, (name, text)
        for (text, box), (other_text, other) in combinations(boxes, 2):
            assert not box.fully_overlaps(other), (name, text, other_text)


def test_the_labels_of_close_thresholds_keep_off_the_curve():
    [ax], boxes = laid_out(results(model(thresholds=(0.5, 0.501, 0.51))), "roc")
    labels = [box for text, box in boxes if text.startswith("0.5")]
    curve = max(ax.lines, key=lambda line: len(line.get_xdata()))
    path = ax.transData.transform_path(curve.get_path())
    assert [path.intersects_bbox(box, filled=False) for box in labels] == [False] * 3


def test_only_a_line_that_leaves_the_axes_is_clipped():
    [ax], _ = laid_out(results(model()), "decision_curve")
    assert [line.get_label() for line in ax.lines if line.get_clip_on()] == ["Flag all"]
