"""Writing files: whole or not at all, never over an input, and never over a person's text.

A file is replaced only if it is empty or exactgam wrote it as the same kind of file. A kind of
file is recognised by its *marker*, which is one of two things:

- Text that stands in the first `HEAD` bytes, such as a format key or a comment. A writer may put
  `CHECKSUM` straight after it. `write` fills that in, and a file that has been edited since is
  then refused like any other.
- A pattern that the whole file matches, for a format such as CSV that has no room for a comment.
"""

import hashlib
import mmap
import os
import re
import secrets
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from exactgam.errors import InputError

HEAD = 4096

CHECKSUM = " sha256:" + "0" * 16
"""The place for the start of the file's SHA-256, taken with these zeros in it and without CRs."""

Marker = str | re.Pattern[bytes]


class Output(NamedTuple):
    """What to write to one file. The pieces of `rest` follow `content`, and need not fit in memory.

    Text is written as UTF-8.
    """

    content: str | bytes
    marker: Marker
    rest: Iterable[bytes] = ()


def _checksum_place(data: bytes | mmap.mmap, marker: str) -> slice | None:
    pattern = re.escape(marker.encode()) + rb" sha256:([0-9a-f]{16})"
    found = re.search(pattern, data[: HEAD + len(CHECKSUM)])
    return slice(*found.span(1)) if found else None


def _checksum(data: bytes | mmap.mmap, place: slice) -> bytes:
    # Git on Windows adds a CR to each line, which is no edit.
    blank = (data[: place.start] + b"0" * 16 + data[place.stop :]).replace(b"\r", b"")
    return hashlib.sha256(blank).hexdigest()[:16].encode()


def _why_keep(data: bytes | mmap.mmap, marker: Marker) -> str | None:
    """The reason not to replace a file with this content, if there is one."""
    foreign = "exactgam did not write it as this kind of file"
    if not isinstance(marker, str):
        return None if marker.fullmatch(data) else foreign
    if marker.encode() not in data[:HEAD]:
        return foreign
    place = _checksum_place(data, marker)
    edited = place is not None and data[place] != _checksum(data, place)
    return "it has been edited since exactgam wrote it" if edited else None


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def check_writable(path: str | Path, marker: Marker) -> None:
    """Refuse a path that `write` would refuse. Call it before long work; it creates nothing."""
    with _writing(path):
        target = _real(path)
        if target.exists():
            if not target.is_file():
                raise InputError(f"cannot write {path}: it is not a regular file")
            if target.stat().st_size:
                with (
                    target.open("rb") as file,
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
                ):
                    reason = _why_keep(data, marker)
                if reason:
                    raise InputError(
                        f"{path} exists, and {reason}: move it, or choose another path"
                    )
            if not os.access(target, os.W_OK):
                raise InputError(f"cannot write {path}: it is read-only")
        folder = next(parent for parent in target.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder")


def _within(path: str | Path, other: str | Path) -> bool:
    """Whether `path` is `other` or lies inside it, by whatever links either is reached."""
    real = _real(path)
    return real.is_relative_to(_real(other)) or (
        os.path.exists(other)
        and any(os.path.exists(p) and p.samefile(other) for p in (real, *real.parents))
    )


def check_apart(
    outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None] = ()
) -> None:
    """Refuse an output that is an input, lies in a folder that is one, or is another output.

    None stands for a file that was not asked for.

    >>> check_apart(["./wages.csv"], ["wages.csv", None])
    Traceback (most recent call last):
    exactgam.errors.InputError: cannot write ./wages.csv: that would change the input wages.csv
    """
    written, read = ([p for p in paths if p is not None] for paths in (outputs, inputs))
    for output in written:
        for source in read:
            if _within(output, source):
                raise InputError(f"cannot write {output}: that would change the input {source}")
    for first, second in combinations(written, 2):
        if _within(first, second) or _within(second, first):
            raise InputError(f"each output needs a path of its own: {first} and {second} overlap")


def write(
    path: str | Path, content: str | bytes, marker: Marker, rest: Iterable[bytes] = ()
) -> None:
    """Write one `Output` atomically. Missing folders are made, and links are followed."""
    write_together({path: Output(content, marker, rest)})


def write_together(
    outputs: Mapping[Path, Output] | Mapping[str | Path, Output], remove: Iterable[Path] = ()
) -> None:
    """Write several files and delete those in `remove`, so that all of this happens or none.

    This is how a folder is replaced: other files in it stay, and it may be the working directory.
    Every file is first written in full under a hidden name. The renaming that follows holds back
    Ctrl-C, and is undone if it fails. Even a killed process never leaves new files beside old ones.
    The caller must know that the files in `remove` are exactgam's own.
    """
    for path, output in outputs.items():
        check_writable(path, output.marker)
    with ExitStack() as cleanup:
        drafts = {}
        for path, output in outputs.items():
            with _writing(path):
                drafts[_real(path)] = _draft(_real(path), output, cleanup)
        old = [path for path in dict.fromkeys([*drafts, *remove]) if os.path.lexists(path)]
        # One file is replaced by one renaming, and so never goes missing.
        aside = {} if len({*drafts, *old}) == 1 and drafts else {p: _hidden(p) for p in old}
        with _interrupts_held():
            _rename_all([*aside.items(), *((draft, path) for path, draft in drafts.items())])
            for path in aside.values():
                _discard(path)


def _hidden(beside: Path) -> Path:
    return beside.with_name(f".exactgam-{secrets.token_hex(8)}")


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _draft(target: Path, output: Output, cleanup: ExitStack) -> Path:
    """Write an output in full under a hidden name beside its target."""
    content, marker = output.content, output.marker
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if isinstance(marker, str) and (place := _checksum_place(data, marker)):
        data = data[: place.start] + _checksum(data, place) + data[place.stop :]
    assert _why_keep(data, marker) is None, f"{target} would lack its marker, {marker!r}"
    draft = _hidden(target)
    cleanup.callback(_discard, draft)
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as file:
        file.write(data)
        file.writelines(output.rest)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    return draft


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            with _writing(source if target.name.startswith(".exactgam-") else target):
                source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off SIGINT and SIGTERM until the block ends. Only the main thread is ever interrupted."""
    main = threading.current_thread() is threading.main_thread()
    numbers = [
        n for n in (signal.SIGINT, signal.SIGTERM) if main and signal.getsignal(n) is not None
    ]
    held: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: held.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in held[:1]:
            signal.raise_signal(received)
