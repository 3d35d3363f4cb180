"""Tables that have an entry for each registered basis or family, whenever it was registered."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from exactgam.families import FAMILIES
from exactgam.terms import BASES

_Entry = TypeVar("_Entry")


class Registered(Mapping[str, _Entry]):
    """The table that `build` makes. It is made again after each new registration."""

    def __init__(self, build: Callable[[], dict[str, _Entry]]) -> None:
        self._build = build
        self._names: tuple[str, ...] = ()
        self._entries: dict[str, _Entry] = {}

    @property
    def _table(self) -> dict[str, _Entry]:
        if (names := (*BASES, *FAMILIES)) != self._names:
            self._entries, self._names = self._build(), names
        return self._entries

    def __getitem__(self, name: str) -> _Entry:
        return self._table[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)
