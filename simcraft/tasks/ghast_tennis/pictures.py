"""The court from above, with north at the top, over a side view of what lies ahead of the player."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from simcraft.tasks.looks import CAPTION, GAZE, PLAYER, Look, captioned, seen_in
from simcraft_sim.entity_kinds import GHAST

RADIUS, SCALE = 25, 8  # blocks from the player to the edge, and pixels a block
PLAN, ELEVATION = 2 * RADIUS * SCALE, 16 * SCALE
SURFACE = 2.5
GROUND, SKY, GRID, CAGE = "#74787d", "#a9c8ee", "#686c71", "#4b4f54"
LIVING, DEAD = Look("G", "#f5f5f5"), Look("x", "#c2413b")
INCOMING, RETURNED = Look("o", "#f97316"), Look("*", "#22c55e")


def _things(memory: Any) -> list[tuple[NDArray[np.float64], float, Look]]:
    """The middle of each, from the player's eyes, and its half width."""
    eyes = np.array(memory["player"][["x", "y", "z"]].item())
    return [
        (np.array(track[["x", "y", "z"]].item()) - eyes, half, looks[bool(track["dead"])])
        for name, half, looks in (("ghast", 2.0, (LIVING, DEAD)), ("fireball", 0.6, (INCOMING, RETURNED)))
        for track in memory[f"{name}s"][: memory[f"{name}_count"]]
        if track["present"]
    ]


def _status(senses: Any, memory: Any) -> str:
    kills = f"kills {memory['kills']} of {len(memory['ghasts'])}"
    return f"{senses['total_time'] / 20:.1f} s  shots {memory['shots']}  {kills}"


def text(senses: Any, memory: Any) -> str:
    """Two blocks to a letter."""
    letters, middle = np.full((RADIUS, RADIUS), "."), RADIUS // 2
    for (x, _, z), _, look in _things(memory):
        letters[tuple(np.clip(np.round([z / 2, x / 2]).astype(int) + middle, 0, RADIUS - 1))] = look.letter
    letters[middle, middle] = PLAYER.letter
    pose = f"yaw {memory['yaw'] % 360:.0f}  pitch {memory['pitch']:.0f}"
    return "\n".join([*map("".join, letters), f"{_status(senses, memory)}  {pose}"]) + "\n"


def picture(senses: Any, memory: Any, caged: bool) -> NDArray[np.uint8]:
    image = Image.new("RGB", (PLAN, PLAN + ELEVATION + CAPTION))
    things, player = _things(memory), memory["player"]
    heading, pitch = np.array([memory["heading_x"], memory["heading_z"]]), math.radians(memory["pitch"])

    plan = Image.new("RGB", (PLAN, PLAN), GROUND)
    pen = ImageDraw.Draw(plan)
    for line in range(-RADIUS, RADIUS + 10, 5):  # fixed to the ground, to show the player's own moves
        x, z = ((RADIUS + line - player[axis] % 5) * SCALE for axis in "xz")
        pen.line((x, 0, x, PLAN), GRID)
        pen.line((0, z, PLAN, z), GRID)
    if caged:
        pen.regular_polygon(
            ((RADIUS + 0.5 - player["x"]) * SCALE, (RADIUS + 0.5 - player["z"]) * SCALE, 2.1 * SCALE), 4, fill=CAGE
        )
    _draw(plan, (RADIUS, RADIUS), heading, [(at[[0, 2]], half, look) for at, half, look in things])

    elevation, eyes = Image.new("RGB", (PLAN, ELEVATION), SKY), (8, 15 - (player["y"] - SURFACE))
    ImageDraw.Draw(elevation).rectangle((0, 15 * SCALE, PLAN, ELEVATION), GROUND)
    aside = heading[::-1] * (1, -1)
    ahead = [
        (np.array([at[[0, 2]] @ heading, -at[1]]), half, look)
        for at, half, look in things
        if abs(at[[0, 2]] @ aside) < 3 + at[[0, 2]] @ heading / 3
    ]
    _draw(elevation, eyes, np.array([math.cos(pitch), math.sin(pitch)]), ahead)

    image.paste(plan)
    image.paste(elevation, (0, PLAN))
    return captioned(image, _status(senses, memory))


def _draw(image: Image.Image, eyes: Any, gaze: Any, things: list[tuple[Any, float, Look]]) -> None:
    """What lies past the edge is drawn on it."""
    pen, origin = ImageDraw.Draw(image), np.array(eyes, float) * SCALE
    pen.line((*origin, *(origin + gaze * PLAN)), GAZE)
    for offset, half, look in things:
        x, y = np.clip(origin + offset * SCALE, 0, image.size)
        shape = pen.rectangle if half > 1 else pen.ellipse
        shape((x - half * SCALE, y - half * SCALE, x + half * SCALE, y + half * SCALE), look.colour, "black")
    pen.circle(tuple(origin), 0.7 * SCALE, PLAYER.colour, "white")


def floor_plan(senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    plan = np.full((2 * RADIUS, 2 * RADIUS, 3), ImageColor.getrgb(GROUND), np.uint8)
    for ghast in seen_in(senses, GHAST):
        x, z = (max(round(ghast[axis]) + RADIUS - 2, 0) for axis in "xz")
        plan[z : z + 4, x : x + 4] = ImageColor.getrgb(LIVING.colour)
    return plan, (-RADIUS, -RADIUS)
