"""Writing files: whole or not at all, and never over a file that exactgam did not write.

Each format carries a `marker` in its first `HEAD` bytes: a format key in JSON, a comment in HTML,
XML or Markdown, or the `Software` (PNG) or `Creator` (SVG, PDF) metadata of a plot. A file is
replaced only if it is empty or carries the same marker, so a report cannot replace a model either.
"""

import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from exactgam.errors import InputError

HEAD = 4096


def check_writable(path: str | Path, marker: str) -> None:
    """Refuse a path that `write` would refuse. Call it before long work; it creates nothing."""
    try:
        target = Path(os.path.realpath(path))
        if target.exists():
            if not target.is_file():
                raise InputError(f"cannot write {path}: it is not a regular file")
            with target.open("rb") as file:
                head = file.read(HEAD)
            if head and marker.encode() not in head:
                raise InputError(
                    f"{path} exists, and exactgam did not write it as this kind of file: "
                    "move it, or choose another path"
                )
            if not os.access(target, os.W_OK):
                raise InputError(f"cannot write {path}: it is read-only")
        folder = next(parent for parent in target.parents if parent.exists())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder")


def write(path: str | Path, content: str | bytes, marker: str, rest: Iterable[bytes] = ()) -> None:
    """Write bytes, or text as UTF-8, atomically. Missing folders are made; links are followed.

    `rest` follows the content a piece at a time, so that it need not fit in memory.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if marker.encode() not in data[:HEAD]:
        raise AssertionError(f"the first {HEAD} bytes of {path} lack the marker {marker!r}")
    check_writable(path, marker)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".exactgam-{secrets.token_hex(8)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(data)
            file.writelines(rest)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
