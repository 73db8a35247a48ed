"""One scene for each written subject. Each draws a different picture from the canvas's luck."""

import math

from flickr_assets.simulator.canvas import HEIGHT, WIDTH, Canvas, faint, mix, placed


def sunsets(c: Canvas) -> None:
    top, middle, low = c.pick(
        [
            ("#3b2a6b", "#e0506a", "#ffb347"),
            ("#5b2a5e", "#f2653a", "#ffd36b"),
            ("#8a2f4f", "#f58a3c", "#ffe08a"),
        ]
    )
    horizon, x = c.between(108, 135), c.between(50, 190)
    c.gradient([top, middle, low], 0, horizon)
    c.glow(x, horizon - c.between(4, 35), c.between(11, 19), "#fff3c4")
    for _ in range(c.count(3, 8)):
        c.disc(*c.anywhere(12, horizon - 30), c.between(20, 55), faint(top, 0.35), 0.07)
    c.gradient([mix(middle, top, 0.3), mix(top, "black", 0.55)], horizon)
    for y in range(int(horizon) + 3, HEIGHT, 4):
        reach = c.between(5, 14) + (y - horizon) * 0.35
        c.disc(x + c.between(-6, 6), y, reach, faint(low, 0.7), 0.9 / reach)
    side = c.pick([0, WIDTH])
    shore = [(0, 2), (0, -c.between(10, 28)), (25, -14), (45, -11), (c.between(60, 100), 1)]
    c.shape(placed(shore, side, horizon, facing=-1 if side else 1), mix(top, "black", 0.6))


def mountains(c: Canvas) -> None:
    c.gradient(["#4f8fd6", "#cfe6f7", "#f4f8fb"])
    for base, rock in ((125, "#8ea6c4"), (155, "#5b7396")):
        for x in range(-10, WIDTH + 40, c.count(60, 90)):
            x, y, size = x + c.count(-20, 20), base - c.between(60, 100), c.between(90, 115)
            fold = [(0, 0), (0.08, 0.25), (-0.03, 0.45), (0.15, 0.7), (0.05, 1.3), (1.1, 1.3)]
            cap = [(0, 0), (0.29, 0.34), (0.14, 0.27), (0.07, 0.4), (-0.06, 0.28), (-0.3, 0.38)]
            c.shape(placed([(0, 0), (1.1, 1.3), (-1.03, 1.3)], x, y, size), rock)
            c.shape(placed(cap, x, y, size), "#fbfdff")
            c.shape(placed(fold, x, y, size), faint("#1b2b4d", 0.28))
    c.ground(c.curve(160, 5, 260), "#3e5d57")
    c.ground(c.curve(172, 4, 190), "#27413f")


def waves(c: Canvas) -> None:
    horizon, deep = c.between(25, 55), c.pick(["#06407a", "#075a85", "#0a4f9c"])
    c.gradient(["#9fd8f2", "#eefaff"], 0, horizon + 12)
    rows = c.count(7, 10)
    for row in range(rows):
        near = row / (rows - 1)
        crest = c.curve(horizon + (172 - horizon) * near**1.3, 1 + 7 * near, 30 + 70 * near)
        c.ground(crest, mix("#4fd0dc", deep, near * 0.9 + 0.1 * (row % 2)))
        c.line(crest, faint("white", 0.85), 0.8 + 2 * near)
        for _ in range(int(26 * near)):
            x, y = c.pick(crest)
            c.disc(x, y + c.between(-4, 6), c.between(0.5, 1.6), faint("white", 0.8))


def skylines(c: Canvas) -> None:
    c.gradient(["#0b1030", c.pick(["#27306b", "#3a2a6e"]), c.pick(["#b0508a", "#4a7ab8"])])
    c.glow(*c.anywhere(15, 40), 6, "#f5f1dc")
    for wall, tallest, lit in (("#262a55", 135, 0.15), ("#0c0e22", 105, 0.5)):
        x = -5
        while x < WIDTH:
            width, height = 6 * c.count(3, 5) + 2, c.count(35, tallest)
            c.box(x, HEIGHT - height, width, height, wall)
            c.box(x + width / 2, HEIGHT - height - c.pick([0, 0, 12]), 0.6, 12, wall)
            for across in range(x + 3, x + width - 3, 6):
                for down in range(HEIGHT - height + 5, HEIGHT, 8):
                    if c.between(0, 1) < lit:
                        c.box(across, down, 2.2, 3.5, c.pick(["#ffd76a", "#ffe9a8", "#8fd8ff"]))
            x += width + c.count(1, 5)


def _foliage(c: Canvas, dark: str, light: str) -> None:
    c.gradient([light, dark])
    for _ in range(16):
        c.disc(*c.anywhere(), c.between(8, 26), faint(c.pick([dark, light, "#f4ffd0"]), 0.2))


def flowers(c: Canvas) -> None:
    _foliage(c, "#1f5a2c", "#7db84e")
    colour = c.pick(["#ff6fa8", "#f7a1cf", "#e5489a", "#ffe3ef", "#d77cf0"])
    blooms = [(c.between(20, 220), c.between(25, 145), c.between(17, 30)) for _ in range(5)]
    blooms.append((c.between(80, 160), c.between(65, 115), c.between(40, 56)))
    for x, y, _ in blooms:
        c.line([(x, y), (x + c.between(-15, 15), HEIGHT)], "#2f7a35", 2.5)
    for x, y, size in blooms:
        petals, turn = c.count(8, 13), c.between(0, 1)
        for number in range(petals):
            angle = (number + turn) * math.tau / petals
            c.petal(x, y, size, size * 0.42, angle, mix(colour, "#7a1250", 0.25))
            c.petal(x, y, size * 0.95, size * 0.33, angle, mix(colour, "white", c.between(0, 0.4)))
        c.disc(x, y, size * 0.24, "#e89b12")
        c.disc(x - size * 0.03, y - size * 0.03, size * 0.17, "#ffd23f")


def _cat_face(c: Canvas, coat: str, iris: str) -> None:
    """Eyes and a muzzle over a coat that fills the frame."""
    x, y, size = c.between(100, 140), c.between(65, 90), c.between(0.85, 1.2)
    c.disc(x, y + 22 * size, 17 * size, coat, 2.2)
    for facing in (-1, 1):
        eye = [(20, 6), (26, -6), (40, -10), (56, -8), (49, 4), (36, 9)]
        c.disc(x + facing * 38 * size, y - size, 23 * size, "#fff6e6", 0.66)
        c.shape(placed(eye, x, y, size, facing=facing), "#17100b")
        c.disc(x + facing * 38 * size, y - size, 7.5 * size, iris)
        c.disc(x + facing * 38 * size, y - size, 3.3 * size, "#17100b")
        c.disc(x + facing * 21 * size, y + 66 * size, 26 * size, "#fff6e6", 0.8)
        for droop in (-6, 4, 14):
            whisker = [(24, 66 + droop / 2), (55, 63 + droop), (88, 66 + 2 * droop)]
            c.line(placed(whisker, x, y, size, facing=facing), "#e9dfcd", 1)
    c.shape(placed([(-16, 44), (16, 44), (3, 60), (-3, 60)], x, y, size), "#b5524f")
    c.line(placed([(0, 59), (0, 78)], x, y, size), "#17100b", 2)


def tigers(c: Canvas) -> None:
    c.gradient(["#d9620f", "#f28a1e", "#f9b560"])
    for edge, facing in ((0, 1), (WIDTH, -1)):
        for y in range(-25, HEIGHT + 10, c.count(17, 23)):
            reach, thickness = c.between(70, 125) - max(y, 0) * 0.25, c.between(7, 13)
            spine = [
                (reach * step / 8, 22 * (step / 8) ** 2 + c.between(-1, 1)) for step in range(9)
            ]
            under = [(a, b + thickness * (1 - (a / reach) ** 2)) for a, b in reversed(spine)]
            c.shape(placed(spine + under, edge, y, facing=facing), "#1c120c")
    _cat_face(c, "#ee8420", "#ffd23f")


def jaguars(c: Canvas) -> None:
    c.gradient(["#c99a3c", "#e3bd62", "#f0dba0"])
    gap = c.count(24, 31)
    for row, down in enumerate(range(0, HEIGHT + gap, gap)):
        for across in range(-gap * (row % 2) // 2, WIDTH + gap, gap):
            x, y, turn = across + c.between(-4, 4), down + c.between(-4, 4), c.between(0, 6)
            c.disc(x, y, gap * 0.27, "#b07a26")
            for blot in range(c.count(4, 6)):
                angle, reach = turn + blot * 1.05, gap * 0.29
                blot_x, blot_y = x + reach * math.cos(angle), y + reach * math.sin(angle)
                c.disc(blot_x, blot_y, gap * c.between(0.08, 0.14), "#20160d")
    _cat_face(c, "#dcb458", "#b5cf5a")


def cars(c: Canvas) -> None:
    c.gradient(["#d5dade", "#a9b1b8"], 0, 120)
    c.gradient(["#55595f", "#2a2c30"], 120)
    for dash in range(c.count(-40, 0), WIDTH, 52):
        c.box(dash, 165, 28, 2.5, "#e8e4d0")
    paint = c.pick(["#d1202a", "#d1202a", "#a3121f", "#e04a2a", "#14563a"])
    x, y, size, facing = (
        c.between(108, 132),
        c.between(118, 130),
        c.between(0.8, 1.1),
        c.pick([-1, 1]),
    )
    body = [(-95, 12), (-97, -6), (-84, -18), (-62, -23), (-42, -44), (-20, -49), (8, -47)]
    body += [(30, -25), (72, -20), (93, -10), (98, 3), (95, 12)]
    c.disc(x, y + 27 * size, 100 * size, faint("black", 0.45), 0.06)
    for outline, colour in (
        (body, paint),
        ([(-53, -24), (-39, -40), (-20, -44), (-18, -24)], "#cfe9f5"),
        ([(-13, -24), (-15, -44), (5, -42), (21, -24)], "#cfe9f5"),
        ([(-88, -12), (84, -12), (88, -9), (-90, -9)], faint("white", 0.35)),
        ([(-100, 6), (101, 6), (101, 11), (-100, 11)], "#e6e9ec"),
        ([(84, -12), (93, -9), (96, -1), (86, -2)], "#fff3b0"),
    ):
        c.shape(placed(outline, x, y, size, facing=facing), colour)
    for hub in placed([(-56, 10), (58, 10)], x, y, size, facing=facing):
        for radius, colour in ((18, "#141416"), (12, "#f2f2ee"), (9, "#8d949b"), (3, "#e6e9ec")):
            c.disc(*hub, radius * size, colour)


def forests(c: Canvas) -> None:
    mist, dark = c.pick(["#dcebdc", "#e8efd2", "#cfe6df"]), "#0b2e1f"
    c.gradient([mist, mix(mist, "#4f9468", 0.5)])
    half = [(0.1, 0.28), (0.05, 0.27), (0.17, 0.55), (0.09, 0.53), (0.25, 0.88), (0.02, 0.85)]
    half.append((0.02, 1.1))
    pine = [(0, 0), *half, *[(-a, b) for a, b in reversed(half)]]
    for layer in range(4):
        colour = mix(mix(mist, "#3f8f5c", 0.35 + layer * 0.2), dark, layer / 3.3)
        edge = c.curve(75 + layer * 34, 7, 300)
        for x, y in edge[c.count(0, 3) :: 3 + layer * 3]:
            size = (26 + layer * 20) * c.between(0.7, 1.25)
            c.shape(placed(pine, x + c.between(-4, 4), y - size * 0.95, size), colour)
        c.ground(edge, colour)


def stars(c: Canvas) -> None:
    c.gradient(["#03050f", "#081733", "#123f52"])
    light = c.pick(["#45f5a8", "#45f5a8", "#5ce0d8", "#a58cf5"])
    for _ in range(2):
        for x, y in c.curve(c.between(70, 115), c.between(8, 20), c.between(180, 320)):
            height = c.between(45, 65)
            for part in (1, 0.65, 0.35, 0.12):
                c.box(x, y - height * part, 2.6, height * part, faint(light, 0.09))
    for _ in range(c.count(110, 190)):
        c.disc(*c.anywhere(), 0.3 + c.between(0, 1) ** 5, faint("white", c.between(0.5, 1)))
    c.ground(c.curve(160, 7, 170), "#020308")


def _clouds(c: Canvas, top: float, bottom: float, opacity: float) -> None:
    for _ in range(c.count(3, 5)):
        x, y = c.anywhere(top, bottom)
        for puff in range(-2, 3):
            radius = c.between(16, 22) - 3 * abs(puff)
            c.disc(x + puff * 13, y - radius * 0.3, radius, faint("white", opacity), 0.55)


def birds(c: Canvas) -> None:
    c.gradient(["#b9cfd6", "#f1e9d6", "#f3d9b8"])
    _clouds(c, 20, 110, 0.25)
    for number in range(c.count(6, 11)):
        x, y, tilt = c.between(25, 215), c.between(25, 115), c.between(-0.35, 0.35)
        size, lift = c.between(36, 50) if number == 0 else c.between(10, 24), c.between(0.1, 0.55)
        wing = [(0, -0.05), (0.2, -0.28), (0.42, -0.38), (0.7, -0.2 - lift / 2), (1.05, -lift)]
        wing += [(0.7, -0.08 - lift / 2), (0.42, -0.18), (0.2, -0.04), (0, 0.14)]
        for facing in (-1, 1):
            c.shape(placed(wing, x, y, size, tilt * facing, facing), "#2d333d")
        c.disc(x, y + size * 0.04, size * 0.09, "#2d333d", 1.5)
    for x in range(0, WIDTH, 3):
        c.line([(x, HEIGHT), (x + c.between(-5, 7), c.between(142, 170))], "#7d6f45", 1.2)


def facades(c: Canvas) -> None:
    wall = c.pick(["#e7dfd2", "#d8d5d0", "#e9cdb4"])
    c.gradient([wall, mix(wall, "#6d665e", 0.25)])
    across, down, accent = c.count(30, 46), c.count(36, 50), c.pick(["#e4572e", "#f2b632"])
    left = c.count(-20, 0)
    for y in range(c.count(-20, 0), HEIGHT, down):
        c.box(0, y + down - 6, WIDTH, 1.5, faint("black", 0.15))
        for x in range(left, WIDTH, across):
            width, height = across * 0.62, down * 0.62
            c.box(x - 1.5, y - 1.5, width + 3, height + 3, "white")
            c.box(x, y, width, height, mix("#1f4560", "#6fa9c4", c.between(0, 0.8)))
            if c.between(0, 1) < 0.2:
                c.box(x, y, width, height * c.between(0.3, 0.9), accent)
            c.box(x + width / 2, y, 0.8, height, "white")


def deserts(c: Canvas) -> None:
    c.gradient(["#58b4d1", "#f6ecd0"], 0, 95)
    c.glow(*c.anywhere(14, 34), 8, "#fffdf0")
    for layer in range(4):
        crest = c.curve(70 + layer * 27, 7 + layer * 2, c.between(190, 330))
        sand = mix("#f4d39a", "#d98a3d", layer / 3)
        c.ground(crest, mix(sand, "#8a4420", 0.3))
        lit = c.curve(4, 5, 200)
        c.ground(
            [(x, y + max(drop, 0) * 2) for (x, y), (_, drop) in zip(crest, lit, strict=True)], sand
        )
    x, y, size = c.between(25, 215), c.between(150, 172), c.between(0.6, 1.2)
    for limb in (
        [(0, 0), (0, -52)],
        [(0, -18), (12, -21), (13, -40)],
        [(0, -25), (-11, -28), (-12, -43)],
    ):
        points = placed(limb, x, y, size)
        c.line(points, "#3f6135", 6 * size)
        c.disc(*points[-1], 2.8 * size, "#3f6135")


def aircraft(c: Canvas) -> None:
    c.gradient(["#1668c9", "#5aa9ee", "#b7dcfa"])
    _clouds(c, 120, 185, 0.8)
    paint, facing, angle = (
        c.pick(["#ffcf21", "#ffcf21", "#f5f1e6"]),
        c.pick([-1, 1]),
        c.between(-0.45, 0.15),
    )
    x, y, size = c.between(95, 145), c.between(60, 95), c.between(0.8, 1.3)
    for outline, colour in (
        ([(-48, -2), (-260, -12), (-260, 22), (-48, 2)], faint("white", 0.4)),
        ([(-52, 1), (-54, -22), (-44, -21), (-35, -3)], "#d42a2a"),
        ([(-52, -3), (5, -9), (40, -8), (47, 0), (40, 9), (0, 9), (-52, 2)], paint),
        ([(8, -24), (10, -24), (6, 9), (4, 9)], "#33302b"),
        ([(28, -24), (30, -24), (26, 9), (24, 9)], "#33302b"),
        ([(22, 9), (29, 9), (28, 22), (26, 22)], "#33302b"),
        ([(-4, -23), (6, -29), (36, -29), (40, -23)], "#d42a2a"),
        ([(-10, 12), (0, 6), (31, 6), (35, 12)], "#d42a2a"),
        ([(47, -21), (51, -21), (47, 21), (51, 21)], faint("#22252b", 0.7)),
    ):
        c.shape(placed(outline, x, y, size, angle, facing), colour)
    for centre in placed([(27, 23), (-9, -11)], x, y, size, angle, facing):
        c.disc(*centre, 4.6 * size, "#26231f")


def butterflies(c: Canvas) -> None:
    _foliage(c, "#7fb03a", "#e6f29a")
    colour = c.pick(["#ff8c1a", "#2f8ff5", "#2f8ff5", "#ffd83b"])
    x, y, size, tilt = (
        c.between(95, 145),
        c.between(78, 102),
        c.between(58, 84),
        c.between(-0.5, 0.5),
    )
    for side in (-1, 1):
        for spread, length, width in ((2.25, 0.78, 0.55), (1.05, 1.1, 0.66)):
            angle = tilt - math.pi / 2 + side * spread
            c.petal(x, y, size * length, size * width, angle, "#1b1520")
            for vein in (-0.22, 0, 0.22):
                c.petal(
                    x, y, size * length * (0.8 - abs(vein) / 3), size * 0.17, angle + vein, colour
                )
                c.disc(
                    *placed([(length * (0.92 - abs(vein) / 4), 0)], x, y, size, angle + vein)[0],
                    2,
                    "white",
                )
        c.line(
            placed([(0, -0.2), (side * 0.07, -0.45), (side * 0.2, -0.6)], x, y, size, tilt),
            "#1b1520",
        )
    c.petal(
        *placed([(0, -0.27)], x, y, size, tilt)[0],
        size * 0.75,
        size * 0.12,
        tilt + math.pi / 2,
        "#33241d",
    )


def harbours(c: Canvas) -> None:
    horizon = c.between(95, 115)
    c.gradient(["#7fb2d6", "#e4eef2"], 0, horizon)
    _clouds(c, 15, 60, 0.4)
    c.gradient(["#2f6f8f", "#12324f"], horizon)
    for _ in range(40):
        c.disc(*c.anywhere(horizon + 3), c.between(3, 10), faint("white", 0.2), 0.08)
    boats = c.count(3, 5)
    for boat in range(boats):
        near, facing = (boat + 1) / boats, c.pick([-1, 1])
        x, y, size = c.between(25, 215), horizon + 48 * near, 0.3 + 0.85 * near
        for outline, colour in (
            ([(-26, 6), (26, 6), (0, 45)], faint("white", 0.13)),
            ([(-1, -7), (-1, -92), (-18, -50), (-30, -7)], "#fdfcf7"),
            ([(2, -7), (2, -80), (32, -7)], c.pick(["#e23d3d", "#f2ead8", "#f2ead8"])),
            ([(-32, -4), (36, -5), (25, 6), (-27, 6)], c.pick(["#b02828", "#f5f5f0", "#16213a"])),
        ):
            c.shape(placed(outline, x, y, size, facing=facing), colour)


SCENES = {
    scene.__name__: scene
    for scene in (
        *(sunsets, mountains, waves, skylines, flowers, tigers, jaguars, cars),
        *(forests, stars, birds, facades, deserts, aircraft, butterflies, harbours),
    )
}
