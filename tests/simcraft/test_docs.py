import dataclasses
import re

import pytest

from simcraft.cli import main
from simcraft.tasks import CATALOGUE, task_class
from simcraft.tasks.task import Options
from tests.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SB3_LOGDIR", str(tmp_path))
    if "simcraft.load" in code:
        assert main(["train", "fire-maze", "--steps", "1", "--device", "cpu"]) == 0
    exec(code, {})


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_tasks_page_lists_its_options_and_presets(name):
    task, page = task_class(name), (ROOT / f"docs/{name}.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE))
    own, common = ({field.name for field in dataclasses.fields(options)} for options in (task.options_class, Options))
    assert listed == own - common | set(task.presets)
    assert all(f"| `{name}` |" in (ROOT / "docs/commands.md").read_text("utf-8") for name in common)
