import codecs
import contextlib
import itertools
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcraft_sim.blocks import state_of
from simcraft_sim.checking import problems_of
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.approximations import approximations
from simcraft_sim.mission.document import MAX_BYTES, MAX_TAGS
from simcraft_sim.mission.flat import flat_world
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import parse_mission, read_mission, validate_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import Game, block, carrying, cuboid, grid, mission
from tests.sim.mission.test_maze import MAZE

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
SECOND_AGENT = "<AgentSection><Name/><AgentStart/><AgentHandlers/></AgentSection>"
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
        "\ufeff" + TEXT.replace("UTF-8", "UTF-16"),
        TEXT.replace("UTF-8", "ISO-8859-1"),
        *(
            (mark + "\r\n " + TEXT.replace("UTF-8", declared)).encode(encoding)
            for mark in ("", "\ufeff")
            for declared in ("UTF-8", "utf-16")
            for encoding in ("utf-8", "utf-16-le", "utf-16-be")
        ),
        b"\n" + TEXT.replace("UTF-8", "windows-1252").encode("cp1252"),
        "<!-- © me -->" + TEXT,
        TEXT.partition("?>")[2].encode(),
        TEXT.replace("<Name>", "<!-- who --><Name>\n  ").replace('x="1"', "x = ' +1 '"),
        TEXT.replace("Café", "Ca<!-- - -->f<![CDATA[é]]>").replace("ë", "&#235;"),
        TEXT.replace("<", "<m:").replace("<m:/", "</m:").replace("<m:?", "<?").replace("xmlns", "xmlns:m"),
    ],
    ids=itertools.count(),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert parse_mission(saved) == DESCRIBED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</DrawingDecorator>", "", "line 9: invalid XML: malformed"),
        ('x="1"', 'x="1.5"', "line 7: invalid XML: x='1.5' in <DrawBlock> must be a whole number$"),
        ('x="1"', 'x="2147483648"', "must be a whole number from -2,147,483,648 to 2,147,483,647"),
        ('yaw="90"', 'yaw="NaN"', "line 12: invalid XML: yaw='NaN' in <Placement> must be a number$"),
        ('yaw="90"', 'yaw="1e-05"', "must be a number without an exponent"),
        ('x="1" ', "", "line 7: invalid XML: <DrawBlock> needs the attribute x"),
        ("RED", "red", "colour='red' in <DrawBlock> is no colour that Malmo knows; did you mean 'RED'"),
        ("autoFall", "autofall", "line 14: invalid XML: .* has no attribute autofall; did you mean autoFall"),
        ("DiscreteMovement", "DiscreetMovement", "line 14: invalid XML: .* did you mean <DiscreteMovementCommands>"),
        ("<Discrete", "<HumanLevelCommands/><Discrete", "line 14: <HumanLevelCommands> is not simulated"),
        ("<Discrete", "<ChatCommands/><ChatCommands/><Discrete", "invalid XML: <ChatCommands> appears twice"),
        ("<Discrete", "# moves <Discrete", "invalid XML: <AgentHandlers> cannot hold the text '# moves'"),
        ("<Drawing", "<ServerQuitWhenAnyAgentFinishes/><Drawing", "<DrawingDecorator> must come before <ServerQuit"),
        ("FlatWorldGenerator", "DefaultWorldGenerator", "line 5: <DefaultWorldGenerator> is not simulated"),
        ("Survival", "Spectator", "line 10: mode='Spectator' in <AgentSection> is not simulated"),
        ("Survival", "Hardcore", "line 10: invalid XML: mode='Hardcore'"),
        ("</Mission>", SECOND_AGENT + "</Mission>", "line 17: a second agent"),
        (' xmlns="http://ProjectMalmo.microsoft.com"', "", "line 2: invalid XML: the root must be"),
        ('<?xml version="1.0" encoding="UTF-8"?>\n<Mission', "\n\n<Other", "line 18: invalid XML: malformed"),
    ],
)
def test_a_bad_mission_is_refused_with_its_line_and_cause(old, new, message):
    with pytest.raises(MissionError, match=message):
        parse_mission(TEXT.replace(old, new))


def test_what_is_invalid_is_named_before_what_is_not_simulated_and_only_that_fails_validation():
    unsimulated = TEXT.replace("FlatWorldGenerator", "BiomeGenerator").replace(
        "</Mission>", SECOND_AGENT + "</Mission>"
    )
    validate_mission(unsimulated)
    for read in (parse_mission, validate_mission):
        with pytest.raises(MissionError, match="line 12: invalid XML"):
            read(unsimulated.replace('yaw="90"', 'yaw="361"'))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (TEXT.encode("cp1252"), "line 3: .* save the file as UTF-8"),
        (TEXT.replace("UTF-8", "klingon").encode(), "encoding klingon is unknown"),
        (TEXT.encode("utf-16")[:-1], "truncated data"),
        (b"", "malformed"),
        (b" " * (MAX_BYTES + 1), "limit of 32 MB"),
        (b"<" * (MAX_TAGS + 1), "limit of 1,048,576 tags"),
        (TEXT.replace("Café", "<a>" * 300 + "</a>" * 300), "limit of 256 levels"),
        (TEXT.replace("autoFall", "".join(f'a{n}="" ' for n in range(256)) + "b"), "limit of 256 attributes"),
    ],
    ids=itertools.count(),
)
def test_a_file_that_is_no_text_or_is_past_a_limit_is_refused(saved, message):
    with pytest.raises(MissionError, match=message):
        parse_mission(saved)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(MissionError, match=r"absent\.xml: cannot read"):
        read_mission(tmp_path / "absent.xml")


@pytest.mark.parametrize("doctype", ['SYSTEM "{}"', '[<!ENTITY e SYSTEM "{}">]', '[<!ENTITY % p SYSTEM "{}"> %p;]'])
def test_no_other_file_is_read(doctype, tmp_path):
    (other := tmp_path / "other").write_text("<!<")  # which would be a syntax error wherever it were put
    with pytest.raises(MissionError, match="cannot have a DOCTYPE"):
        parse_mission(
            TEXT.replace("<Mission ", f"<!DOCTYPE Mission {doctype.format(other.as_uri())}><Mission ").replace(
                "Café", "&e;"
            )
        )


@given(st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cn"])), st.floats(-1e20, 1e20))
def test_text_stays_text_and_numbers_survive(words, reward):
    written = replace(DESCRIBED, summary=words.strip(), handlers=(xml.RewardForSendingCommand(reward),))
    assert mission_xml(written).isascii()
    assert parse_mission(mission_xml(written)) == written


RICH = mission_xml(
    replace(
        mission([], grid((0, 0, 0), (1, 1, 1)), xml.VideoProducer(4, 4), inventory=carrying((0, "bow"))),
        decorators=(
            replace(MAZE, waypoints=xml.Waypoints(2, xml.WaypointItem("apple")), gap_variance=0.1),
            xml.ClassroomDecorator(xml.Complexity(0.1, 1, 1, 1, 0)),
            xml.DrawingDecorator(
                (
                    xml.DrawSphere(0, 4, 0, 2, type="glass"),
                    xml.DrawLine(0, 4, 0, 3, 5, 2, type="stone"),
                    xml.DrawEntity(0, 4, 0, "Pig", 1, 1, 1),
                    xml.DrawSign(0, 4, 0, rotation=1, type="standing_sign"),
                    xml.DrawContainer(0, 4, 0, "dispenser", objects=(xml.Object("arrow", 2),)),
                )
            ),
        ),
    )
)
VALUES = [found.span() for found in re.finditer(r'(?<==")[^"]*|(?<=>)[^<\s]+', RICH)]
DAMAGE = st.sampled_from(["", "<", '"', "&", "\0", "\ud800", "<Name/>", "air", "random", "9" * 30, "9" * 400])
DAMAGE |= st.sampled_from([-(2**31), -1, 0, 1, 300, 29_999_999, 2**31 - 1]).map(str) | st.text(max_size=3)
PLACES = st.sampled_from(VALUES) | st.integers(0, len(RICH)).map(lambda start: (start, start + 1))


@settings(max_examples=150)
@given(st.lists(st.tuples(PLACES, DAMAGE), min_size=1, max_size=2))
def test_a_damaged_file_never_crashes_and_check_agrees_with_the_reader(tmp_path_factory, damages):
    text = RICH
    for (start, end), damage in sorted(damages, reverse=True):
        text = text[:start] + damage + text[end:]
    (path := tmp_path_factory.getbasetemp() / "damaged.xml").write_text(text, "utf-8", "surrogatepass")
    kinds = {problem.kind for problem in problems_of(path)} - {"approximated"}
    try:
        described = read_mission(path)
    except MissionError:
        assert kinds
    else:
        assert "invalid" not in kinds
        with contextlib.suppress(MissionError):
            levels_of([described])


@given(st.binary(max_size=8), st.sampled_from(["utf-8", "utf-16", "utf-32-be"]), st.integers(0, 60))
def test_stray_bytes_never_crash_the_reader(stray, encoding, place):
    with contextlib.suppress(MissionError):
        parse_mission(TEXT.encode(encoding)[:place] + stray + TEXT.encode(encoding)[place:])


@pytest.mark.parametrize(
    ("described", "message"),
    [
        (mission([block("kelp", 0, 4, 0)]), "no block 'kelp'"),
        (mission([block("wool", 0, 4, 0, colour="MAUVE")]), "colour='MAUVE'"),
        (mission([xml.DrawItem(0, 4, 0, type="jetpack")]), "'jetpack'"),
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


def test_approximations_are_named_once_each():
    draws = [block("water", 0, 4, 0), xml.DrawItem(0, 5, 0, type="apple"), xml.DrawEntity(0, 4, 0, "Pig")]
    assert approximations(mission(draws)) == []
    draws += [xml.DrawEntity(0, 4, 0, "Creeper")] * 2 + [xml.DrawSign(0, 4, 0, "Hello", type="wall_sign")]
    draws += [block("mob_spawner", 0, 4, 0), xml.DrawContainer(0, 4, 0, "dispenser", objects=(xml.Object("egg"),))]
    described = mission(draws, allow_spawning=True, inventory=carrying((0, "tnt")), ender_box=carrying((0, "egg")))
    named = approximations(replace(described, weather="thunder"))
    for subject in ("naturally", "weather", "Creeper", "no text", "mob_spawner", "containers", "tnt", "ender"):
        assert sum(subject in words for words in named) == 1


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
