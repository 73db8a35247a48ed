"""A small drawing surface for scenes. Coordinates run from 0 to 240 across and 0 to 180 down."""

import math
import random
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

WIDTH, HEIGHT = 240, 180
# Pillow draws hard edges, so scenes are drawn larger and then reduced.
_SCALE = 2

Point = tuple[float, float]
Colour = str | tuple[int, ...]


def mix(first: Colour, second: Colour, share: float) -> tuple[int, ...]:
    """The colour `share` of the way from the first to the second."""
    start, end = (ImageColor.getrgb(c) if isinstance(c, str) else c for c in (first, second))
    return tuple(round(a + (b - a) * share) for a, b in zip(start, end, strict=True))


def faint(colour: Colour, opacity: float) -> tuple[int, ...]:
    return (*mix(colour, colour, 0), round(255 * opacity))


class Canvas:
    def __init__(self, luck: random.Random) -> None:
        self.between = luck.uniform
        self.pick = luck.choice
        self.count = luck.randint
        self._image = Image.new("RGB", (WIDTH * _SCALE, HEIGHT * _SCALE))
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def anywhere(self, top: float = 0, bottom: float = HEIGHT) -> Point:
        return self.between(0, WIDTH), self.between(top, bottom)

    def gradient(self, colours: Sequence[Colour], top: float = 0, bottom: float = HEIGHT) -> None:
        """Fill a band from top to bottom, with colours that differ a little between photos."""
        stops = np.array([mix(colour, colour, 0) for colour in colours], float)
        stops += [self.between(-12, 12) for _ in range(3)]
        rows = round(bottom * _SCALE) - round(top * _SCALE)
        column = Image.fromarray(stops.clip(0, 255).astype(np.uint8)[:, None]).resize(
            (1, rows), Image.Resampling.BILINEAR, (0, 0.5, 1, len(colours) - 0.5)
        )
        band = column.resize((WIDTH * _SCALE, rows), Image.Resampling.NEAREST)
        self._image.paste(band, (0, round(top * _SCALE)))

    def shape(self, points: Iterable[Point], colour: Colour) -> None:
        self._pen.polygon(_scaled(points), colour)

    def line(self, points: Iterable[Point], colour: Colour, width: float = 1) -> None:
        self._pen.line(_scaled(points), colour, round(width * _SCALE))

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self._pen.rectangle(_scaled([(x, y), (x + width, y + height)]), colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour, squash: float = 1) -> None:
        corners = [(x - radius, y - radius * squash), (x + radius, y + radius * squash)]
        self._pen.ellipse(_scaled(corners), colour)

    def petal(
        self, x: float, y: float, length: float, width: float, angle: float, colour: Colour
    ) -> None:
        """An ellipse that reaches out from a point."""
        outline = [((1 - along) * length / 2, across * width / 2) for along, across in _CIRCLE]
        self.shape(placed(outline, x, y, angle=angle), colour)

    def glow(self, x: float, y: float, radius: float, colour: Colour) -> None:
        for ring in range(6, 0, -1):
            self.disc(x, y, radius * (1 + ring * 0.35), faint(colour, 0.09))
        self.disc(x, y, radius, colour)

    def curve(self, level: float, height: float, length: float) -> list[Point]:
        """A rolling line from side to side."""
        phase, ripple = self.between(0, math.tau), self.between(0, math.tau)
        turns = [(x, math.tau * x / length) for x in range(0, WIDTH + 1, 3)]
        return [
            (x, level + height * (math.sin(turn + phase) + 0.35 * math.sin(2.3 * turn + ripple)))
            for x, turn in turns
        ]

    def ground(self, edge: Sequence[Point], colour: Colour) -> None:
        """Fill everything below a line."""
        self.shape([*edge, (WIDTH, HEIGHT), (0, HEIGHT)], colour)

    def finish(self) -> Image.Image:
        return self._image.reduce(_SCALE)


def placed(
    outline: Iterable[Point], x: float, y: float, size: float = 1, angle: float = 0, facing: int = 1
) -> list[Point]:
    """An outline scaled, turned, mirrored if `facing` is -1, and moved to a point."""
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    return [(x + facing * (a * cos - b * sin), y + a * sin + b * cos) for a, b in outline]


_CIRCLE = [(math.cos(step * math.tau / 20), math.sin(step * math.tau / 20)) for step in range(20)]


def _scaled(points: Iterable[Point]) -> list[Point]:
    return [(x * _SCALE, y * _SCALE) for x, y in points]
