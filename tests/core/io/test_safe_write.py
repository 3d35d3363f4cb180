import os
import re
import signal
from pathlib import Path

import pytest

from exactgam.errors import InputError
from exactgam.io.safe_write import (
    CHECKSUM,
    Output,
    check_apart,
    check_writable,
    write,
    write_together,
)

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


def test_a_file_with_a_checksum_is_kept_once_it_is_edited(tmp_path):
    path, text = tmp_path / "report.md", f"<!-- {MARKER}{CHECKSUM} -->\npassed\n"
    write(path, text, MARKER)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write(path, text, MARKER)
    path.write_text(path.read_text() + "my notes\n")
    with pytest.raises(InputError, match="has been edited"):
        write(path, text, MARKER)
    assert path.read_text().endswith("my notes\n")


def test_a_pattern_must_match_the_whole_file(tmp_path):
    path, marker = tmp_path / "out.csv", re.compile(rb"a\n[0-9\n]*")
    write(path, "a\n", marker, [b"1\n"] * 5000)
    check_writable(path, marker)
    path.write_text(path.read_text() + "mine\n")
    with pytest.raises(InputError, match="did not write"):
        check_writable(path, marker)


@pytest.mark.parametrize("output", ["data/a.csv", "soft", "hard", "via/a.csv", "via/../via/a.csv"])
def test_an_input_is_known_by_any_of_its_names(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/a.csv").touch()
    os.symlink("data/a.csv", "soft")
    os.symlink("data", "via")
    os.link("data/a.csv", "hard")
    check_apart(["data/b.csv", None], ["data/a.csv"])
    with pytest.raises(InputError, match="would change the input"):
        check_apart([output], ["data/a.csv"])
    with pytest.raises(InputError, match="would change the input"):
        check_apart(["via/new.csv"], ["data"])
    with pytest.raises(InputError, match="path of its own"):
        check_apart([output, "data/a.csv"])


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def version(folder, names, text):
    return {folder / name: Output(MARKER + text, MARKER) for name in names}


@pytest.mark.parametrize("failing", range(6))
def test_files_change_together_or_not_at_all(failing, tmp_path, monkeypatch):
    write_together(version(tmp_path, "abc", " old"))
    before, calls, replace = contents(tmp_path), iter(range(99)), Path.replace

    def fail_once(source, target):
        if next(calls) == failing:
            raise OSError(5, "Input/output error")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    with pytest.raises(InputError, match="Input/output"):
        write_together(version(tmp_path, "abd", " new"), [tmp_path / "c"])
    assert contents(tmp_path) == before
    write_together(version(tmp_path, "abd", " new"), [tmp_path / "c"])
    assert contents(tmp_path) == dict.fromkeys("abd", MARKER + " new")


def test_ctrl_c_waits_for_the_renaming(tmp_path, monkeypatch):
    write_together(version(tmp_path, "ab", " old"))
    replace = Path.replace

    def interrupted(source, target):
        signal.raise_signal(signal.SIGINT)
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_together(version(tmp_path, "ab", " new"))
    assert contents(tmp_path) == dict.fromkeys("ab", MARKER + " new")
