"""`MissionSpec`: a mission's XML, with Microsoft's methods for editing it and asking about it."""

import codecs
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from simcraft_bridge.messages import parse_xml
from simcraft_bridge.wire import WireError
from simcraft_sim.mission.layout import NAMESPACE, qualified
from simcraft_sim.mission.values import BOOLEANS

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>'
SERVER, HANDLERS = "ServerSection/ServerHandlers", "AgentSection/AgentHandlers"
_CHANNELS = {"Video": 3, "Depth": 4, "Luminance": 1, "ColourMap": 3}
_GENERATORS = ("FlatWorldGenerator", "DefaultWorldGenerator", "FileWorldGenerator", "BiomeGenerator")
_HOTBAR = " ".join(f"hotbar.{slot}" for slot in range(1, 10))
_VERBS = {
    "ContinuousMovement": "jump move pitch strafe turn crouch attack use",
    "AbsoluteMovement": "tpx tpy tpz tp setYaw setPitch",
    "DiscreteMovement": "move jumpmove strafe jumpstrafe turn movenorth moveeast movesouth movewest "
    "jumpnorth jumpeast jumpsouth jumpwest jump look attack use jumpuse",
    "Inventory": f"swapInventoryItems combineInventoryItems discardCurrentItem {_HOTBAR}",
    "Chat": "chat",
    "SimpleCraft": "craft",
    "NearbyCraft": "craftNearby",
    "NearbySmelt": "smeltNearby",
    "Place": "place",
    "MissionQuit": "quit",
    "HumanLevel": f"forward left right jump sneak sprint inventory swapHands drop use attack moveMouse {_HOTBAR}",
}
"""Both the handlers and their verbs are in Microsoft's order, by which scripts number their actions."""


class FrameShape(NamedTuple):
    width: int
    height: int
    channels: int


class MissionSpec:
    """Any mission, simulated or not. As with Microsoft's client, it is the mod that validates it.

    Editing methods change the first agent.
    """

    def __init__(self, xml: str | bytes | None = None, validate: bool = True) -> None:
        try:
            text = f'<Mission xmlns="{NAMESPACE}"/>' if xml is None else xml
            self.root = parse_xml(
                (text.encode() if isinstance(text, str) else text).removeprefix(codecs.BOM_UTF8), "utf-8"
            )
        except WireError as error:
            raise RuntimeError(f"MissionSpec is invalid: {error}") from None
        if validate and self.root.tag != qualified("Mission"):
            raise RuntimeError(f'MissionSpec is invalid: the root must be <Mission xmlns="{NAMESPACE}">')
        if xml is None:
            self._fill_with_defaults()

    def _fill_with_defaults(self) -> None:
        self.setSummary("Defaut Mission")  # so spelt in Malmo
        self._put(f"{SERVER}/FlatWorldGenerator", generatorString="3;7,220*1,5*3,2;3;,biome_1")
        self.timeLimitInSeconds(10)
        self._put(f"{SERVER}/ServerQuitWhenAnyAgentFinishes")
        self._put("AgentSection/Name").text = "A default agent"
        self._put("AgentSection/AgentStart")
        self._put(f"{HANDLERS}/ObservationFromFullStats")
        self.allowAllContinuousMovementCommands()

    def getAsXML(self, pretty: bool) -> str:
        return DECLARATION + "\n" * pretty + etree.tostring(self.root, pretty_print=pretty, encoding="unicode")

    def __str__(self) -> str:
        return f"MissionSpec:\n{self.getAsXML(True)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.getAsXML(False), False)

    # The world

    def setSummary(self, summary: str) -> None:
        self._put("About/Summary").text = summary

    def timeLimitInSeconds(self, seconds: float) -> None:
        self._put(f"{SERVER}/ServerQuitFromTimeUp", timeLimitMs=seconds * 1000)

    def createDefaultTerrain(self) -> None:
        for generator in self._generators():
            generator.getparent().remove(generator)
        self._put(SERVER).insert(0, self._put(f"{SERVER}/DefaultWorldGenerator"))

    def forceWorldReset(self) -> None:
        for generator in self._generators():
            generator.set("forceReset", "true")

    def setWorldSeed(self, seed: str) -> None:
        for generator in self._generators(_GENERATORS[:2]):
            generator.set("seed", str(seed))

    def setTimeOfDay(self, time: int, passes: bool) -> None:
        conditions = "ServerSection/ServerInitialConditions"
        self._put("ServerSection").insert(0, self._put(conditions))
        self._put(f"{conditions}/Time/StartTime").text = _word(time)
        self._put(f"{conditions}/Time/AllowPassageOfTime").text = _word(bool(passes))

    def drawBlock(self, x: int, y: int, z: int, block: str) -> None:
        self._draw("Block", type=block, x=x, y=y, z=z)

    def drawCuboid(self, x1: int, y1: int, z1: int, x2: int, y2: int, z2: int, block: str) -> None:
        self._draw("Cuboid", type=block, x1=x1, y1=y1, z1=z1, x2=x2, y2=y2, z2=z2)

    def drawItem(self, x: int, y: int, z: int, item: str) -> None:
        self._draw("Item", type=item, x=x, y=y, z=z)

    def drawSphere(self, x: int, y: int, z: int, radius: int, block: str) -> None:
        self._draw("Sphere", type=block, x=x, y=y, z=z, radius=radius)

    def drawLine(self, x1: int, y1: int, z1: int, x2: int, y2: int, z2: int, block: str) -> None:
        self._draw("Line", type=block, x1=x1, y1=y1, z1=z1, x2=x2, y2=y2, z2=z2)

    # The agent

    def startAt(self, x: float, y: float, z: float) -> None:
        self._put("AgentSection/AgentStart/Placement", x=x, y=y, z=z)

    def startAtWithPitchAndYaw(self, x: float, y: float, z: float, pitch: float, yaw: float) -> None:
        self._put("AgentSection/AgentStart/Placement", x=x, y=y, z=z, pitch=pitch, yaw=yaw)

    def endAt(self, x: float, y: float, z: float, tolerance: float) -> None:
        _add(self._put(f"{HANDLERS}/AgentQuitFromReachingPosition"), "Marker", x=x, y=y, z=z, tolerance=tolerance)

    def setModeToCreative(self) -> None:
        self._put("AgentSection", mode="Creative")

    def setModeToSpectator(self) -> None:
        self._put("AgentSection", mode="Spectator")

    def requestVideo(self, width: int, height: int) -> None:
        self._put(f"{HANDLERS}/VideoProducer/Width").text = _word(width)
        self._put(f"{HANDLERS}/VideoProducer/Height").text = _word(height)

    def requestVideoWithDepth(self, width: int, height: int) -> None:
        self.requestVideo(width, height)
        self._put(f"{HANDLERS}/VideoProducer", want_depth=True)

    def setViewpoint(self, viewpoint: int) -> None:
        if self.isVideoRequested(0):
            self._put(f"{HANDLERS}/VideoProducer", viewpoint=viewpoint)

    def rewardForReachingPosition(self, x: float, y: float, z: float, reward: float, tolerance: float) -> None:
        handler = self._put(f"{HANDLERS}/RewardForReachingPosition")
        _add(handler, "Marker", x=x, y=y, z=z, reward=reward, tolerance=tolerance)

    def observeRecentCommands(self) -> None:
        self._put(f"{HANDLERS}/ObservationFromRecentCommands")

    def observeHotBar(self) -> None:
        self._put(f"{HANDLERS}/ObservationFromHotBar")

    def observeFullInventory(self) -> None:
        self._put(f"{HANDLERS}/ObservationFromFullInventory")

    def observeGrid(self, x1: int, y1: int, z1: int, x2: int, y2: int, z2: int, name: str) -> None:
        grid = _add(self._put(f"{HANDLERS}/ObservationFromGrid"), "Grid", name=name)
        _add(grid, "min", x=x1, y=y1, z=z1)
        _add(grid, "max", x=x2, y=y2, z=z2)

    def observeDistance(self, x: float, y: float, z: float, name: str) -> None:
        _add(self._put(f"{HANDLERS}/ObservationFromDistance"), "Marker", x=x, y=y, z=z, name=name)

    def observeChat(self) -> None:
        self._put(f"{HANDLERS}/ObservationFromChat")

    # Commands

    def removeAllCommandHandlers(self) -> None:
        """Malmo leaves these two."""
        for name in set(self.getListOfCommandHandlers(0)) - {"Inventory", "HumanLevel"}:
            self._put(HANDLERS).remove(self._handler(0, f"{name}Commands"))

    def allowAllContinuousMovementCommands(self) -> None:
        self._allow("ContinuousMovement")

    def allowContinuousMovementCommand(self, verb: str) -> None:
        self._allow("ContinuousMovement", verb)

    def allowAllDiscreteMovementCommands(self) -> None:
        self._allow("DiscreteMovement")

    def allowDiscreteMovementCommand(self, verb: str) -> None:
        self._allow("DiscreteMovement", verb)

    def allowAllAbsoluteMovementCommands(self) -> None:
        self._allow("AbsoluteMovement")

    def allowAbsoluteMovementCommand(self, verb: str) -> None:
        self._allow("AbsoluteMovement", verb)

    def allowAllInventoryCommands(self) -> None:
        self._allow("Inventory")

    def allowInventoryCommand(self, verb: str) -> None:
        self._allow("Inventory", verb)

    def allowAllChatCommands(self) -> None:
        self._allow("Chat")

    # Questions

    def getSummary(self) -> str:
        return str(self.root.findtext("{*}About/{*}Summary", ""))

    def getNumberOfAgents(self) -> int:
        return len(self.root.findall("{*}AgentSection"))

    def isVideoRequested(self, role: int) -> bool:
        return self._handler(role, "VideoProducer") is not None

    def getVideoWidth(self, role: int) -> int:
        return self._shape(role, *_CHANNELS).width

    def getVideoHeight(self, role: int) -> int:
        return self._shape(role, *_CHANNELS).height

    def getVideoChannels(self, role: int) -> int:
        return self._shape(role, "Video").channels

    def getListOfCommandHandlers(self, role: int) -> list[str]:
        return [name for name in _VERBS if self._handler(role, f"{name}Commands") is not None]

    def getAllowedCommands(self, role: int, name: str) -> list[str]:
        if name not in self.getListOfCommandHandlers(role):
            return []
        modifiers = self._handler(role, f"{name}Commands").find("{*}ModifierList")
        listed = [] if modifiers is None else [command.text for command in modifiers]
        if modifiers is not None and modifiers.get("type") == "allow-list":
            return listed
        return [verb for verb in _VERBS[name].split() if verb not in listed]

    def frame_shapes(self, role: int) -> dict[str, FrameShape]:
        """For each stream of frames that the agent asks for. Microsoft's client has no such method."""
        shapes = {}
        for stream, channels in _CHANNELS.items():
            if (producer := self._handler(role, f"{stream}Producer")) is not None:
                try:
                    width, height = (int(producer.findtext(f"{{*}}{side}", "")) for side in ("Width", "Height"))
                except ValueError:
                    raise RuntimeError(f"<{stream}Producer> needs a whole Width and Height") from None
                shapes[stream] = FrameShape(width, height, channels + BOOLEANS.get(producer.get("want_depth"), False))
        return shapes

    def _shape(self, role: int, *streams: str) -> FrameShape:
        for stream, shape in self.frame_shapes(role).items():
            if stream in streams:
                return shape
        raise RuntimeError("video has not been requested for this role")

    def _handler(self, role: int, tag: str) -> Any:
        if not 0 <= role < len(agents := self.root.findall("{*}AgentSection")):
            raise RuntimeError("No such role in agent section")
        return agents[role].find(f"{{*}}AgentHandlers/{{*}}{tag}")

    def _generators(self, tags: tuple[str, ...] = _GENERATORS) -> list[Any]:
        return list(self._put(SERVER).iterchildren(*map(qualified, tags)))

    def _draw(self, shape: str, **attributes: Any) -> None:
        server = self._put(SERVER)
        if (drawing := _first(server, "DrawingDecorator")) is None:
            drawing = _add(server, "DrawingDecorator")
            # The schema wants endings after decorators.
            server.extend([each for each in server if etree.QName(each).localname.startswith("ServerQuit")])
        _add(drawing, f"Draw{shape}", **attributes)

    def _allow(self, name: str, verb: str | None = None) -> None:
        """As in Malmo, allowing all leaves a list of verbs as it is."""
        handler = self._put(f"{HANDLERS}/{name}Commands")
        if verb is None:
            return
        if (modifiers := handler.find("{*}ModifierList")) is None:
            modifiers = _add(handler, "ModifierList", type="allow-list")
        if modifiers.get("type") != "allow-list":
            raise RuntimeError(f"cannot allow {verb}, since <{name}Commands> has a deny-list")
        if verb not in self.getAllowedCommands(0, name):
            _add(modifiers, "command").text = verb

    def _put(self, path: str, **attributes: Any) -> Any:
        """The first element at this path, which is made if it is missing."""
        node = self.root
        for tag in path.split("/"):
            found = _first(node, tag)
            node = _add(node, tag) if found is None else found
        node.attrib.update({name: _word(value) for name, value in attributes.items()})
        return node


def _first(parent: Any, tag: str) -> Any:
    return next(parent.iterchildren(qualified(tag)), None)


def _add(parent: Any, tag: str, **attributes: Any) -> Any:
    return etree.SubElement(parent, qualified(tag), {name: _word(value) for name, value in attributes.items()})


def _word(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return np.format_float_positional(np.float32(value), trim="-")
    return str(value).lower() if isinstance(value, bool) else str(value)
