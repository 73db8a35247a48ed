"""A small line chart for Dagster's metadata, which shows Markdown with PNG images in it."""

import base64
import io

from flickr_assets.storage.steps import Plot

_WIDTH, _HEIGHT, _MARGIN = 320, 110, 14


def sparkline_markdown(plot: Plot) -> str:
    from PIL import Image, ImageDraw

    if not plot.y:
        return "Nothing to plot."
    low, high = min(plot.y), max(plot.y)
    across, up = (_WIDTH - 2 * _MARGIN) / max(len(plot.y) - 1, 1), _HEIGHT - 2 * _MARGIN
    points = [
        (_MARGIN + place * across, _HEIGHT - _MARGIN - up * (value - low) / (high - low or 1))
        for place, value in enumerate(plot.y)
    ]
    image = Image.new("P", (_WIDTH, _HEIGHT), "white")
    pen = ImageDraw.Draw(image)
    pen.line(points, fill="#0072b2", width=2)
    pen.circle(points[plot.y.index(high)], 4, fill="#d55e00")
    content = io.BytesIO()
    image.save(content, "PNG")
    return (
        f"![plot](data:image/png;base64,{base64.b64encode(content.getvalue()).decode()})\n\n"
        f"From {plot.x[0]} to {plot.x[-1]}: lowest {low:.3g}, "
        f"highest {high:.3g} at {plot.x[plot.y.index(high)]}."
    )
