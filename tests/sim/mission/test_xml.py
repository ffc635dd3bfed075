import codecs
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.blocks import state_of
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import approximations
from simcraft_sim.mission.document import MAX_BYTES
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import parse_mission, read_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import Game, block, cuboid, grid, mission

TEXT = """<?xml version="1.0" encoding="UTF-8"?>
<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About><Summary>Café</Summary></About>
  <ServerSection><ServerHandlers>
    <FlatWorldGenerator generatorString="3;7,2;1;"/>
    <DrawingDecorator>
      <DrawBlock x="1" y="2" z="3" type="wool" colour="RED"/>
    </DrawingDecorator>
  </ServerHandlers></ServerSection>
  <AgentSection mode="Survival">
    <Name>Zoë</Name>
    <AgentStart><Placement x="0.5" y="2" z="0.5" yaw="90"/></AgentStart>
    <AgentHandlers>
      <DiscreteMovementCommands autoFall="1"/>
    </AgentHandlers>
  </AgentSection>
</Mission>
"""
DESCRIBED = xml.Mission(
    summary="Café",
    world=xml.FlatWorldGenerator("3;7,2;1;"),
    decorators=(xml.DrawingDecorator((block("wool", 1, 2, 3, colour="RED"),)),),
    name="Zoë",
    placement=xml.Placement(0.5, 2, 0.5, 90),
    handlers=(xml.DiscreteMovementCommands(auto_fall=True),),
)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        TEXT.encode(),
        "\n    " + TEXT,
        codecs.BOM_UTF8 + b"\r\n" + TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("UTF-8", "UTF-16").encode("utf-16"),
        TEXT.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        TEXT.replace("<Name>", "<!-- who --><Name>\n  ").replace('x="1"', "x = ' +1 '"),
    ],
    ids=range(8),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert parse_mission(saved) == DESCRIBED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</DrawingDecorator>", "", "line 9: malformed XML"),
        ('x="1"', 'x="1.5"', "line 7: x='1.5' in <DrawBlock> must be a whole number"),
        ('yaw="90"', 'yaw="NaN"', "line 12: yaw='NaN' in <Placement> must be a number"),
        ('x="1" ', "", "line 7: <DrawBlock> needs x"),
        ("autoFall", "autofall", "line 14: <DiscreteMovementCommands> has no attribute autofall"),
        (
            "<DiscreteMovementCommands",
            "<ObservationFromChat/><DiscreteMovementCommands",
            "line 14: <ObservationFromChat>",
        ),
        ("FlatWorldGenerator", "DefaultWorldGenerator", "line 5: <DefaultWorldGenerator> in <ServerHandlers> is not"),
        ("Survival", "Spectator", "line 10: mode='Spectator'"),
        ("</Mission>", "<AgentSection/></Mission>", "line 17: a second <AgentSection>"),
        (' xmlns="http://ProjectMalmo.microsoft.com"', "", "line 2: the root must be"),
        ("<Mission ", '<!DOCTYPE Mission [<!ENTITY e "x">]><Mission ', "DOCTYPE"),
        ('<?xml version="1.0" encoding="UTF-8"?>\n<Mission', "\n\n<Other", "line 18: malformed XML"),
    ],
)
def test_a_bad_mission_is_refused_with_its_line_and_cause(old, new, message):
    with pytest.raises(MissionError, match=message):
        parse_mission(TEXT.replace(old, new))


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(MissionError, match=r"cannot read .*absent\.xml"):
        read_mission(tmp_path / "absent.xml")
    with pytest.raises(MissionError, match="over the limit"):
        parse_mission(b" " * (MAX_BYTES + 1))


@given(st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cn"])), st.floats(-1e20, 1e20))
def test_text_stays_text_and_numbers_survive(words, reward):
    written = replace(DESCRIBED, summary=words.strip(), handlers=(xml.RewardForSendingCommand(reward),))
    assert mission_xml(written).isascii()
    assert parse_mission(mission_xml(written)) == written


@given(st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(data):
    start = data.draw(st.integers(0, len(TEXT)))
    damage = data.draw(st.sampled_from(["", "<", '"', "-1", "9" * 30, "&", "\0", "<Name/>"]))
    try:
        Game(parse_mission(TEXT[:start] + damage + TEXT[start + data.draw(st.integers(0, 3)) :])).step()
    except MissionError as error:
        assert str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("described", "message"),
    [
        (mission([block("kelp", 0, 4, 0)]), "no block 'kelp'"),
        (mission([block("wool", 0, 4, 0, colour="MAUVE")]), "colour='MAUVE'"),
        (mission([xml.DrawItem(0, 4, 0, type="compass")]), "'compass' is not simulated"),
        (mission([cuboid("air", -9999, 0, -9999, 9999, 9, 9999)]), "over the limit"),
        (mission([cuboid("air", 0, 0, 0, 9_999_999, 0, 0)]), "over the limit"),
        (mission([block("stone", 2**31, 4, 0)]), "outside the world"),
        (mission(at=(1e300, 4, 0)), "outside the world"),
        (mission(at=(0, 4, 0, 1e300)), "yaw"),
        (mission(start_time=10**30), "StartTime"),
        (mission(ground="3;7,240;1;"), "id 240"),
        (mission([], grid((0, 0, 0), (999, 9, 999))), "grid 'grid'"),
        (mission([], xml.ObservationFromFullStats()), "<ObservationFromFullStats> appears twice"),
    ],
)
def test_what_is_not_simulated_is_refused_by_name(described, message):
    with pytest.raises(MissionError, match=message):
        Game(described)


def test_approximations_are_named():
    described = mission([block("water", 0, 4, 0), xml.DrawItem(0, 5, 0, type="apple")], allow_spawning=True)
    assert list(approximations(described)) == ["no mobs spawn naturally"]
    assert list(approximations(mission())) == []


@pytest.mark.parametrize(
    ("generator", "layers"),
    [
        ("3;7,2*3,2;1;village", [7, 3, 3, 2]),
        ("3;minecraft:bedrock,2*minecraft:dirt,minecraft:grass;1;village", [7, 3, 3, 2]),
        ("2;4x7;1;", [7] * 4),
        ("0;80;0", [80]),
        ("3;35:14;12;", [state_of("wool", colour="RED")]),
        ("3;7,2x3,1;1;", [7, 3, 3, 2]),  # the wrong version's sign, so Minecraft's default
        ("nonsense", [7, 3, 3, 2]),
        ("3;999*1;1;", [1] * 256),
    ],
)
def test_generator_strings(generator, layers):
    assert list(flat_world(generator).layers) == layers + [0] * (256 - len(layers))


def test_a_level_is_written_as_it_was_read():
    draws = [cuboid("carpet", 0, 4, 0, 2, 4, 1, colour="LIME"), xml.DrawItem(0, 5, 0, type="diamond")]
    described = mission(draws, at=(1.5, 4, 0.5, 90, 30))
    assert with_level(mission(at=None), levels_of([described])[0]) == described
