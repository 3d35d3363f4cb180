import os

import pytest

from exactgam.errors import InputError
from exactgam.io.safe_write import check_writable, write

MARKER = "exactgam-test"


def test_a_file_of_ours_is_replaced_and_keeps_its_mode(tmp_path):
    path = tmp_path / "new" / "report.md"
    write(path, f"{MARKER} λ\n", MARKER)
    assert path.read_bytes() == f"{MARKER} λ\n".encode()
    path.chmod(0o640)
    write(path, MARKER.encode(), MARKER)
    assert path.read_text() == MARKER
    assert path.stat().st_mode & 0o777 == 0o640
    assert os.listdir(path.parent) == ["report.md"]


def test_a_file_of_someone_else_is_left_alone(tmp_path):
    path = tmp_path / "report.md"
    path.write_text("my notes on exactgam")
    with pytest.raises(InputError, match="did not write"):
        write(path, MARKER, MARKER)
    assert path.read_text() == "my notes on exactgam"


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "real").touch()
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", MARKER, MARKER)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == MARKER


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    write(path, MARKER, MARKER)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        write(path, MARKER + " again", MARKER)
    assert path.read_text() == MARKER
    assert os.listdir(tmp_path) == ["model.json"]


def test_the_early_check_names_the_obstacle_and_creates_nothing(tmp_path):
    (tmp_path / "file").touch()
    check_writable(tmp_path / "a" / "b.json", MARKER)
    assert os.listdir(tmp_path) == ["file"]
    with pytest.raises(InputError, match="not a regular file"):
        check_writable(tmp_path, MARKER)
    with pytest.raises(InputError, match="not a writable folder"):
        check_writable(tmp_path / "file" / "b.json", MARKER)
