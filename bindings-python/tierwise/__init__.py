"""Sends each Claude Code prompt to the cheapest model and effort that is still adequate.

>>> import tierwise
>>> tierwise.Router().route("What does HTTP status 409 mean?")["model"]
'haiku'
"""

# A hook pays for every import on every prompt, so nothing but the native module is loaded here.
from . import _native
from ._native import Router as Router
from ._native import hook as hook
from ._native import run_hook as run_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ._types import *  # noqa: F403 - generated, with an `__all__`
    from ._types import ErrorCode
else:

    def __getattr__(name: str) -> object:
        """Loads the types, and with them `typing`, when the first one is asked for."""
        if name[:1].isupper():
            from . import _types

            if name in _types.__all__:
                return getattr(_types, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__version__: str = _native.VERSION


class TierwiseError(Exception):
    """A refused request, option or configuration. `code` is stable; the wording of `message` may change."""

    def __init__(self, code: "ErrorCode", message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def _method(op: str, summary: str, positional: list[str]) -> "Callable[..., object]":
    def method(self: Router, /, *values: object, **fields: object) -> object:
        if len(values) > len(positional):
            raise TypeError(f"{op}() takes {len(positional)} positional argument(s), but {len(values)} were given")
        for name, value in zip(positional, values, strict=False):
            if name in fields:
                raise TypeError(f"{op}() got multiple values for argument {name!r}")
            fields[name] = value
        return self.call(op, **fields)

    method.__name__, method.__qualname__, method.__doc__ = op, f"Router.{op}", summary
    return method


for _operation in _native.OPERATIONS:
    setattr(Router, _operation[0], _method(*_operation))
