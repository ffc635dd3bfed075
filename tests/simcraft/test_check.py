import json
import subprocess
import sys

from simcraft.cli import main
from simcraft_sim.checking import MAX_PROBLEMS
from simcraft_sim.mission.level import SET_UP

CLEAN = """<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About><Summary/></About>
  <ServerSection>
    <ServerInitialConditions><Weather>clear</Weather></ServerInitialConditions>
    <ServerHandlers><FlatWorldGenerator/><!-- world --></ServerHandlers>
  </ServerSection>
  <AgentSection><Name>Zoë</Name>
    <AgentStart><Placement x="0" y="4" z="0"/></AgentStart>
    <AgentHandlers><!-- handlers --></AgentHandlers>
  </AgentSection>
</Mission>"""
MAZE = """<MazeDecorator><Seed>random</Seed><AllowDiagonalMovement/><SizeAndPosition/>
<GapProbability>0.5</GapProbability>
<StartBlock/><EndBlock/><PathBlock type="stone tnt"/><FloorBlock/><GapBlock/></MazeDecorator>"""


def saved(path, world="", handlers=""):
    path.write_text(CLEAN.replace("<!-- world -->", world).replace("<!-- handlers -->", handlers), "utf-8")
    return str(path)


def checked(capsys, *paths):
    status = main(["check", "--json", *paths])
    return status, json.loads(capsys.readouterr().out)["files"]


def places(file):
    return [(each["line"], each["element"], each["kind"]) for each in file["problems"]]


def test_a_clean_file_runs(tmp_path, capsys):
    path = saved(tmp_path / "clean.xml")
    assert checked(capsys, path) == (0, [{"path": path, "supported": True, "problems": []}])


def test_every_problem_is_listed_by_line_and_element(tmp_path, capsys):
    world = """<DrawingDecorator>
      <DrawBlok x="0" y="4" z="0" type="stone"/>
      <DrawBlock x="0.5" y="4" z="0" type="stoen"/>
      <DrawEntity x="0" y="4" z="0" type="Boat"/>
      <DrawEntity x="0" y="4" z="0" type="Creeper"/>
      <DrawEntity x="1" y="4" z="0" type="Creeper"/>
      <DrawSphere x="0" y="4" z="0" radius="9999" type="stone"/>
    </DrawingDecorator><SnakeDecorator/>"""
    handlers = """<HumanLevelCommands/><ObservationFromGrid>
      <Grid name="near"><min x="0" y="0" z="0"/><max x="1" y="1" z="1"/></Grid>
      <Grid name="far"><min x="0" y="0" z="0"/><max x="999" y="9" z="999"/></Grid></ObservationFromGrid>"""
    status, (file,) = checked(capsys, saved(tmp_path / "bad.xml", world, handlers))
    assert (status, file["supported"]) == (1, False)
    assert places(file) == [
        *[(6, "DrawBlok", "invalid"), (7, "DrawBlock", "invalid"), (7, "DrawBlock", "invalid")],
        *[(8, "DrawEntity", "unsupported"), (9, "DrawEntity", "approximated"), (11, "DrawSphere", "unsupported")],
        *[
            (12, "SnakeDecorator", "unsupported"),
            (16, "HumanLevelCommands", "unsupported"),
            (18, "Grid", "unsupported"),
        ],
    ]
    assert "did you mean <DrawBlock>?" in file["problems"][0]["message"]


def test_what_fails_only_together_is_blamed_on_the_holder(tmp_path, capsys):
    pigs = '<DrawEntity x="0" y="4" z="0" type="Pig"/>' * 4097
    sizes = "<VideoProducer><Width>4</Width><Height>4</Height></VideoProducer>"
    sizes += sizes.replace("Video", "Depth").replace("4", "8")
    _, (file,) = checked(capsys, saved(tmp_path / "a.xml", f"<DrawingDecorator>{pigs}</DrawingDecorator>", sizes))
    assert places(file) == [(5, "ServerHandlers", "unsupported"), (9, "AgentHandlers", "unsupported")]


def test_an_exported_set_up_is_checked(tmp_path, capsys):
    path = tmp_path / "a.xml"
    path.write_text(CLEAN.replace("</About>", f"<Description>{SET_UP}\nchat /fly</Description></About>"), "utf-8")
    assert places(checked(capsys, str(path))[1][0]) == [(2, "Description", "unsupported")]


def test_a_seed_with_which_malmo_finds_no_path_is_foreseen(tmp_path, capsys):
    cell = MAZE.replace("random", "1").replace("<SizeAndPosition", '<SizeAndPosition width="1" length="1"')
    assert places(checked(capsys, saved(tmp_path / "a.xml", cell))[1][0]) == [(5, "MazeDecorator", "unsupported")]


def test_it_goes_on_past_files_that_cannot_be_read_and_searches_folders(tmp_path, capsys):
    (tmp_path / "deep").mkdir()
    (tmp_path / "cut.xml").write_text(CLEAN[:-3], "utf-8")
    saved(tmp_path / "deep/maze.XML", MAZE)
    status, (absent, cut, maze) = checked(capsys, str(tmp_path / "absent.xml"), str(tmp_path))
    assert (status, absent["supported"], cut["supported"], maze["supported"]) == (1, False, False, True)
    assert (places(cut), places(maze)) == ([(11, "Mission", "invalid")], [(5, "MazeDecorator", "approximated")])
    assert "No such file" in absent["problems"][0]["message"]


def test_a_folder_without_missions_is_bad_input(tmp_path):
    assert main(["check", str(tmp_path)]) == 2


def test_like_problems_share_a_line_of_text_and_the_list_has_an_end(tmp_path, capsys):
    path = saved(tmp_path / "a.xml", handlers="<Jetpack/>\n" * 2 * MAX_PROBLEMS)
    assert main(["check", path]) == 1
    assert capsys.readouterr().out.splitlines() == [
        f"{path}: does not run",
        "  line 9 and 999 more, <Jetpack>: invalid: Malmo has no <Jetpack> in <AgentHandlers>",
        "  line 1009, <Jetpack>: invalid: the check stops here, after 1,000 problems",
    ]


def test_it_loads_no_compiled_code_and_no_torch(tmp_path):
    script = (
        "import sys; from simcraft.cli import main; from simcraft_sim.mission.maze_layout import _search; "
        "assert main(['check', sys.argv[1]]) == 0; "
        "assert not _search.signatures and not {'torch', 'simcraft_sim.engine'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, saved(tmp_path / "maze.xml", MAZE)], check=True, capture_output=True)
