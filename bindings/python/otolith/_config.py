"""Turns a source and keyword settings into what the C API takes."""

import ctypes
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from ._native import Handle, checked, encode, function

Path = str | os.PathLike[str]
Source = Path | Iterable[Path]
Setting = bool | float | Path | Iterable[float] | Iterable[str] | None

_create = checked("config_create", ctypes.POINTER(Handle))
_destroy = function("config_destroy", None, Handle)
_set = checked("config_set", Handle, ctypes.c_char_p, ctypes.c_char_p)
_add_file = checked("config_add_file", Handle, ctypes.c_char_p)


def _text(value: object) -> Path:
    if isinstance(value, str | os.PathLike):
        return value
    if isinstance(value, Iterable):
        items = list(value)
        is_matrix = any(isinstance(item, Iterable) and not isinstance(item, str) for item in items)
        return (";" if is_matrix else ",").join(os.fspath(_text(item)) for item in items)
    return str(value)


@contextmanager
def config(source: Source | None, settings: Mapping[str, Setting]) -> Iterator[Handle]:
    """An `otolith_config` that holds the source's words. A setting of None keeps its default."""
    handle = Handle()
    _create(ctypes.byref(handle))
    try:
        if source is not None:
            for path in [source] if isinstance(source, str | os.PathLike) else source:
                _add_file(handle, encode(path))
        for name, value in settings.items():
            if value is not None:
                _set(handle, encode(name), encode(_text(value)))
        yield handle
    finally:
        _destroy(handle)
