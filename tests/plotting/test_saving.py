"""What makes saving quick must not change what is saved."""

import io

import numpy as np
import pytest
from matplotlib import style
from matplotlib.figure import Figure

from ratecheck.plotting.saving import lean_fonts, pin_labels
from ratecheck.plotting.style import RC


def crowded():
    """Long tick labels push the axis label out, and an axis on top pushes the title up."""
    figure = Figure()
    ax = figure.add_subplot(title="title", ylabel="height", xlabel="width")
    ax.plot([0, 1], [-12345.5, 0])
    ax.twiny().set_xlabel("above")
    return figure


def saved(figure, **options):
    file = io.BytesIO()
    figure.savefig(file, **options)
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"bbox_inches": "tight"}])
def test_pinned_labels_stay_where_matplotlib_puts_them(options):
    def places(figure):
        saved(figure, format="png", dpi=200, **options)
        figure.set_dpi(50)
        figure.draw_without_rendering()
        texts = [figure.axes[0].title, *(ax.xaxis.label for ax in figure.axes)]
        return np.array([t.get_window_extent().p0 for t in (*texts, figure.axes[0].yaxis.label)])

    pinned = crowded()
    pin_labels(pinned)
    np.testing.assert_allclose(places(pinned), places(crowded()), atol=3)


def test_a_lean_font_is_still_embedded():
    with style.context(RC):
        with lean_fonts():
            lean = saved(crowded(), format="pdf")
        whole = saved(crowded(), format="pdf")
    assert b"/FontFile2" in lean
    assert len(lean) < len(whole)
