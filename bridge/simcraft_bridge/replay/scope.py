"""What of a recording's mission and commands can be played. The rest is named, or else refused."""

import functools
import re
from dataclasses import dataclass, field
from typing import Any, get_args

from lxml import etree

from simcraft_bridge.recording import MISSION_FILE
from simcraft_sim.backend import Said, Verb, read_command
from simcraft_sim.blocks import BY_NAME, FIRE, FUEL, IS_LAVA, KIND, TRAITS
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out, is_unseeded
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.problems import ProblemError
from simcraft_sim.mission.reader import parse_mission

NEAR = 4
"""A range of nearby entities must reach this far, to list each shot that hits the player."""

_READ = (xml.ObservationFromFullStats, xml.ObservationFromRecentCommands)
_PLAYED = {
    kind.__name__
    for kind in get_args(xml.AgentHandler)
    if kind in _READ or not (kind.__name__.startswith("ObservationFrom") or issubclass(kind, xml.Producer))
}
_HUMAN_MOVES = {"forward", "back", "left", "right", "jump", "sneak", "sprint", "movemouse"}


@dataclass
class Scope:
    mission: xml.Mission
    seed: int | None
    """The seed that SimCraft gave the episode, if it started the mission."""
    left_out: list[str]
    not_compared: dict[str, str] = field(default_factory=dict)
    """Why not, for `reward`."""
    ranges: list[str] = field(default_factory=list)
    """The keys under which every observation lists the entities that are near."""

    def command(self, text: str) -> Said | None:
        """Nothing for a command that is left out."""
        word = text.strip().partition(" ")[0].lower()
        if word in _HUMAN_MOVES and "HumanLevelCommands" in self.left_out:
            raise MissionError(f"the command {text!r} moves the player, and is not simulated")
        if not word or (word == "chat" and not self.has(xml.ChatCommands)):
            return None
        said = Said(0.0, Verb.NONE)
        try:
            said = read_command(text)
        except MissionError:
            raise
        except InputError:
            pass
        if said.verb:
            return said
        if (name := f"the command {word[:40]}") not in self.left_out:
            self.left_out.append(name)
        accepted = any(name.endswith("Commands") for name in self.left_out)
        if accepted and self.has(xml.RewardForSendingCommand, xml.AgentQuitFromReachingCommandQuota):
            self.not_compared.setdefault("reward", f"{name} is counted by the game, and is not simulated")
        return None

    def has(self, *handlers: type) -> bool:
        return any(isinstance(handler, handlers) for handler in self.mission.handlers)

    def is_discrete(self, verb: Verb) -> bool:
        return bool(self._discrete_verbs >> verb & 1)

    @functools.cached_property
    def _discrete_verbs(self) -> int:
        return int(HandlerTable(self.mission).table["discrete_verbs"][0])

    @functools.cached_property
    def has_fire(self) -> bool:
        """Whether any is drawn, or lava could light some."""
        blocks = {draw.type for draw in self.mission.draws if not isinstance(draw, xml.DrawItem)}
        kinds = {BY_NAME[name].kind for name in blocks & BY_NAME.keys()}
        kinds |= {state & KIND for state in flat_world(self.mission.world.generator_string).layers}
        return FIRE in kinds or all(any(TRAITS[kind] & trait for kind in kinds) for trait in (IS_LAVA, FUEL))

    @property
    def draws_shooters(self) -> bool:
        return any(
            draw.type == "Ghast" or (isinstance(draw, xml.DrawContainer) and draw.type == "dispenser")
            for draw in self.mission.draws
        )

    @property
    def has_carpet(self) -> bool:
        return any(draw.type == "carpet" for draw in self.mission.draws)

    @property
    def fire_pays(self) -> bool:
        """Whether rewards depend on touching fire, or on touching what burns."""
        touching = xml.RewardForTouchingBlockType | xml.AgentQuitFromTouchingBlockType
        specs = [spec for handler in self.mission.handlers if isinstance(handler, touching) for spec in handler.blocks]
        kinds = {BY_NAME[name].kind for spec in specs for name in spec.type.split()}
        return any(kind == FIRE or TRAITS[kind] & FUEL for kind in kinds)


def scope_of(mission_init: bytes) -> Scope:
    root = _parse(mission_init)
    mission = root if _tag(root) == "Mission" else root.find("{*}Mission")
    if mission is None:
        raise MissionError(f"the recording's {MISSION_FILE} holds no <Mission>")
    handlers = [node for node in mission.iterfind(".//{*}AgentHandlers/*") if _tag(node) not in _PLAYED]
    names = list(map(_tag, handlers))
    ranges = [node.get("name") for node in mission.iterfind(".//{*}Range") if _lists_all_that_is_near(node)]

    not_compared: dict[str, str] = {}
    paid_at_end = mission.find(".//{*}RewardForMissionEnd") is not None
    for name in names:
        if name.startswith("RewardFor") or (paid_at_end and name.startswith("AgentQuit")):
            not_compared.setdefault("reward", f"{name} is not simulated")
    for node in handlers:
        node.getparent().remove(node)
    try:
        played = parse_mission(etree.tostring(mission))
    except ProblemError as error:
        # Its line number is that of the pruned copy.
        raise MissionError(f"the recording's mission cannot be played: {error.problem.message}") from None
    seed = _seed(root.findtext("{*}ExperimentUID") or "")
    if is_unseeded(played):
        raise MissionError("the recording does not say what its maze or classroom was like; give that a seed")
    return Scope(drawn_out(played), seed, names, not_compared, ranges)


def _lists_all_that_is_near(node: Any) -> bool:
    try:
        reach = min(float(node.get(f"{axis}range", 0)) for axis in "xyz")
        return reach >= NEAR and int(node.get("update_frequency", 1)) == 1
    except ValueError:
        return False


def _parse(mission_init: bytes) -> Any:
    if not mission_init.strip():
        raise InputError(f"the recording has commands, but no {MISSION_FILE} to play them in")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(mission_init.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise MissionError(f"the recording's {MISSION_FILE} is malformed: {error.msg}") from None


def _seed(experiment: str) -> int | None:
    digits = re.fullmatch(r"simcraft-(\d{1,20})", experiment.strip(), re.ASCII)
    return int(digits[1]) % (1 << 64) if digits else None


def _tag(node: Any) -> str:
    return str(etree.QName(node).localname)
