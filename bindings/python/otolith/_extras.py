"""Imports the packages that only some functions need."""

import importlib
from typing import Any


def optional(module: str, extra: str) -> Any:
    """The module, or an error that names the extra which installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module}, which cannot be imported. Run: pip install 'otolith[{extra}]'"
        ) from error
