"""An option that takes one value is refused when it is repeated, where Click keeps the last."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from exactgam.errors import InputError


class SingleOptions(TyperCommand):
    """A command that ignores none of its options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse as usual, once no option with a single value is seen twice."""
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InputError(f"{option.opts[0]} is given {times} times, but takes one value")
        return super().parse_args(ctx, args)
