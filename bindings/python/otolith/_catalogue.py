"""The detectors and the settings, as the library describes them."""

import ctypes
import json
import re
from dataclasses import dataclass

from ._native import checked

_describe = checked("describe", ctypes.c_char_p, ctypes.c_size_t)


@dataclass(frozen=True)
class Detector:
    name: str
    fields: dict[str, str]
    """The type of each: state, flag, number or vector."""


def _read() -> tuple[list[Detector], list[list[str]]]:
    buffer = ctypes.create_string_buffer(_describe(None, 0) + 1)
    _describe(buffer, len(buffer))
    described = json.loads(buffer.value)
    detectors = [
        Detector(detector["name"], {field["name"]: field["type"] for field in detector["fields"]})
        for detector in described["detectors"]
    ]
    texts = [_words(s["name"]) for s in described["settings"] if s["type"] == "text"]
    return detectors, texts


def _words(name: str) -> list[str]:
    return re.findall(r"[^._-]+", name)


DETECTORS, _TEXTS = _read()


def takes_text(setting: str) -> bool:
    return _words(setting) in _TEXTS
