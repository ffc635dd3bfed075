import gzip
import io
import tarfile
from datetime import datetime

import pytest

from simcraft_bridge.recording import Line, Recording, read_recording
from simcraft_sim.errors import InputError

FILES = {
    "missionInit.xml": b"<MissionInit/>",
    "commands.txt": b"20200102T030405.250000 chat caf\xc3\xa9 au lait\n20200102T030406 move 1\n",
    "observations.txt": b'20200102T030405.000001 {"XPos": 1}\n',
}
EXPECTED = Recording(
    b"<MissionInit/>",
    [
        Line(datetime(2020, 1, 2, 3, 4, 5, 250_000), "chat café au lait"),
        Line(datetime(2020, 1, 2, 3, 4, 6), "move 1"),
    ],
    [Line(datetime(2020, 1, 2, 3, 4, 5, 1), '{"XPos": 1}')],
)


def folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def archive(path, files):
    with tarfile.open(path / "recording.tgz", "w:gz") as packed:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            packed.addfile(member, io.BytesIO(data))
    return path / "recording.tgz"


def with_logs(change):
    return {name: change(data) if name.endswith(".txt") else data for name, data in FILES.items()}


FORMS = {
    "plain": FILES | {"video.mp4": b"other"},
    "in a folder": {f"0a1b/{name}": data for name, data in FILES.items()},
    "compressed": {f"{name}.gz": gzip.compress(data) for name, data in FILES.items()},
    "CRLF": with_logs(lambda data: data.replace(b"\n", b"\r\n") + b"\r\n"),
    "byte-order mark": with_logs(lambda data: b"\xef\xbb\xbf" + data),
}
DAMAGE = {
    "holds none of": {"notes.txt": b""},
    "line 2 of commands.txt": FILES | {"commands.txt": b"20200102T030406 move 1\nmove 0\n"},
    "more than one commands.txt": FILES | {"other/commands.txt": b""},
    "Not a gzipped file": {"rewards.txt.gz": b"0:1"},
    "ended before": {"rewards.txt.gz": gzip.compress(FILES["commands.txt"])[:-12]},
}


@pytest.mark.parametrize("store", [folder, archive])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(store, form, tmp_path):
    assert read_recording(store(tmp_path, FORMS[form])) == EXPECTED


def test_an_archive_made_on_windows_reads_the_same(tmp_path):
    assert read_recording(archive(tmp_path, {f".\\0a1b\\{name}": data for name, data in FILES.items()})) == EXPECTED


def test_a_written_archive_reads_back(tmp_path):
    (tmp_path / "a.tgz").write_bytes(EXPECTED.archive("a"))
    assert read_recording(tmp_path / "a.tgz") == EXPECTED


@pytest.mark.parametrize("store", [folder, archive])
@pytest.mark.parametrize("cause", DAMAGE)
def test_damaged_files_are_refused_with_the_cause(store, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_recording(store(tmp_path, DAMAGE[cause]))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.8])
def test_a_cut_archive_is_refused(share, tmp_path):
    whole = EXPECTED.archive("a")
    (tmp_path / "a.tgz").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=r"a\.tgz"):
        read_recording(tmp_path / "a.tgz")


def test_a_missing_recording_is_refused(tmp_path):
    with pytest.raises(InputError, match="there is no recording"):
        read_recording(tmp_path / "absent.tgz")
