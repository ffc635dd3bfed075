import json
import shutil

import pytest

from simcraft.cli import main


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a [bold] run"
    assert main(["train", "fire-maze", "--device", "cpu", "--steps", "250000", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def run(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(trained, tmp_path / "run")


@pytest.fixture
def result(capsys):
    def of(*arguments, status=0):
        capsys.readouterr()
        assert main([*map(str, arguments), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return of


@pytest.fixture
def refusal(capsys):
    def of(*arguments):
        capsys.readouterr()
        assert main(list(map(str, arguments))) == 2
        output = capsys.readouterr()
        assert not output.out
        return output.err

    return of
