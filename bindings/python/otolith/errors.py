"""The exceptions. Each message names the cause and the cure."""

__all__ = [
    "AccessError",
    "DataError",
    "DeviceError",
    "InvalidError",
    "NotFoundError",
    "OtolithError",
    "StateError",
]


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


class DeviceError(OtolithError, OSError):
    """The system, the disk or the device failed."""


class DataError(OtolithError, ValueError):
    """A file's content, or a set of readings, cannot be used as it is."""
