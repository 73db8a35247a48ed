"""One scene for each written subject."""

from flickr_assets.simulator.canvas import Canvas


def sunsets(c: Canvas) -> None:
    c.gradient(["#3b2a6b", "#d9486b", "#ffb347"])
    c.glow(*c.anywhere(60, 110), 14, "#fff1b8")
    c.ground(c.curve(130, 8, 200), "#2a1634")


SCENES = {scene.__name__: scene for scene in (sunsets,)}
