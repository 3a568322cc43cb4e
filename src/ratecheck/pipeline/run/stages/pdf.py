"""Draw one figure again for a manuscript, at its printed width and in its font."""

import re
from collections.abc import Callable
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ratecheck.pipeline.files import replacing
from ratecheck.pipeline.run.stages.figure import as_figure, read_arguments
from ratecheck.plotting.panels import letter
from ratecheck.plotting.saving import lean_fonts
from ratecheck.plotting.style import RC

# These come with matplotlib, so every machine has them. A later family fills an earlier one's gaps.
_TIMES = ["STIXGeneral", "DejaVu Serif", "DejaVu Sans"]
_FONTS: dict[str, dict[str, Any]] = {
    "Times": {"font.family": _TIMES, "mathtext.fontset": "stix"},
    "Computer Modern": {
        "font.family": ["cmr10", *_TIMES],
        "mathtext.fontset": "cm",
        "axes.formatter.use_mathtext": True,
    },
    "DejaVu Sans": {"font.family": ["DejaVu Sans"], "mathtext.fontset": "dejavusans"},
}
_PRINT: dict[str, Any] = {
    "savefig.dpi": 300,
    "legend.labelspacing": 0.25,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.5,
    "legend.borderpad": 0.2,
}
_MOST_LINES = 3
_MISPLACED_IN_CMR10 = set('"<>\\_{|}')


def main(
    outputs: list[str],
    *,
    step: Callable[..., Any],
    inputs: dict[str, list[str]],
    settings: dict[str, Any],
    as_cells: list[str],
    width: float,
    font: str,
    font_size: float,
) -> None:
    arguments = read_arguments(inputs, as_cells)
    sizes = {
        key: size * font_size / RC["font.size"]
        for key, size in RC.items()
        if key.endswith(("font.size", "fontsize", "labelsize", "titlesize"))
    }
    shape = {"figure.figsize": (width, 0.75 * width), **_PRINT}
    with style.context(["default", RC, sizes, shape, _FONTS.get(font) or _from_file(font)]):
        figure = as_figure(step(**arguments, **settings))
        letter(figure)
        _resize(figure, width)
        if font == "Computer Modern":
            _avoid_wrong_glyphs(figure)
        _wrap_long_labels(figure)
        for ax in figure.axes:
            _thin_log_labels(ax)
        with lean_fonts(), replacing(outputs[0]) as partial:
            figure.savefig(partial, format="pdf", metadata={"CreationDate": None})


def _from_file(path: str) -> dict[str, Any]:
    font_manager.fontManager.addfont(Path(path).resolve())
    fonts = font_manager.fontManager.ttflist
    family = fonts[-1].name
    # An installed font of the same name would be preferred, and is not in the recipe.
    fonts[:] = [font for font in fonts if font.name != family or font.fname == fonts[-1].fname]
    return {
        "font.family": [family, *_TIMES],
        "mathtext.fontset": "custom",
        "mathtext.fallback": "stix",
        **{f"mathtext.{shape}": family for shape in ("rm", "it", "bf", "bfit", "sf", "cal")},
    }


def _resize(figure: Figure, width: float) -> None:
    """A figure that chose another size keeps its shape, and its text keeps its size."""
    size = figure.get_size_inches()
    figure.set_size_inches(width, size[1] * width / size[0])
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("tight", pad=0.3)


def _wrap_long_labels(figure: Figure) -> None:
    """Break the titles, labels and legend entries that would run off the page, or their panel."""
    legends = [legend for ax in figure.axes if (legend := ax.get_legend())]
    placed = [legend for legend in legends if legend.get_in_layout()]
    for legend in placed:  # or else the panel would shrink to make room
        legend.set_in_layout(False)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    for legend in placed:
        legend.set_in_layout(True)
    for legend in figure.legends:
        _wrap(legend, legend.get_texts(), figure.bbox.width)
    for ax in figure.axes:
        if legend := ax.get_legend():
            _wrap(legend, legend.get_texts(), ax.bbox.width)
        titles = (t for t in ax.get_children() if isinstance(t, Text) and t not in ax.texts)
        for text in (*titles, ax.xaxis.label):
            _wrap(text, [text], max(ax.bbox.width, figure.dpi))
        _wrap(ax.yaxis.label, [ax.yaxis.label], 1.15 * ax.bbox.height, side="height")


def _wrap(whole: Artist, texts: list[Text], room: float, side: str = "width") -> None:
    """Break the longest of these texts into more lines, until the whole fits or cannot."""

    def length(artist: Artist) -> float:
        return getattr(artist.get_window_extent(), side)

    originals, lines = {text: text.get_text() for text in texts}, dict.fromkeys(texts, 1)
    while texts and length(whole) > room and lines[text := max(texts, key=length)] < _MOST_LINES:
        lines[text] += 1
        text.set_text(_in_lines(originals[text], lines[text]))


def _in_lines(text: str, count: int) -> str:
    """Lines of about one length, which break neither a formula nor an interval."""
    words = re.findall(r"(?:\\.|\$.*?\$|\[.*?\]|\S)+", text)
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    line = [int(count * (a + b) / 2 / starts[-1]) for a, b in pairwise(starts)]
    lines = groupby(zip(line, words, strict=True), key=itemgetter(0))
    return "\n".join(" ".join(word for _, word in own) for _, own in lines)


def _thin_log_labels(ax: Axes) -> None:
    """A short logarithmic axis has labels between its powers of ten. Hide any that collide."""
    if ax.get_xscale() != "log":
        return
    taken = [label.get_window_extent() for label in ax.get_xticklabels()]
    for label in filter(Text.get_text, ax.get_xticklabels(minor=True)):
        box = label.get_window_extent().expanded(1.2, 1)
        if box.count_overlaps(taken):
            label.set_visible(False)
        else:
            taken.append(box)


def _avoid_wrong_glyphs(figure: Figure) -> None:
    """TeX's own font has other signs at some places of ASCII, such as ¡ for <."""
    for text in figure.findobj(Text):
        outside_formulas = "".join(text.get_text().split("$")[::2])
        if _MISPLACED_IN_CMR10.intersection(outside_formulas):
            text.set_fontfamily(_TIMES)
