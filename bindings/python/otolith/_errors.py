"""The exceptions. Each message names the cause and the cure."""


class OtolithError(Exception):
    """The base of every error that Otolith raises."""


class InvalidError(OtolithError, ValueError):
    """An argument or a setting cannot be used."""


class StateError(OtolithError, RuntimeError):
    """The call does not fit the object's present state."""


class NotFoundError(OtolithError, FileNotFoundError):
    """There is no such sensor, file or library."""


class AccessError(OtolithError, PermissionError):
    """The sensor or file may not be opened."""


class InputOutputError(OtolithError, OSError):
    """The system, the disk or the device failed."""


class DataError(OtolithError, ValueError):
    """A file's content, or a set of readings, cannot be used as it is."""


class OutOfMemoryError(OtolithError, MemoryError):
    """There is not enough memory."""


_TYPES = (
    *(InvalidError, StateError, NotFoundError, AccessError, InputOutputError, DataError),
    OutOfMemoryError,
)


def error_type(code: int) -> type[OtolithError]:
    """The exception for an OTOLITH_ERROR_* code. They count down from -1."""
    return _TYPES[-code - 1] if -len(_TYPES) <= code < 0 else OtolithError
