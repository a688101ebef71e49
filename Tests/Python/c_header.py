"""Reads the declarations of otolith.h, which keeps to a few plain forms."""

import re
from dataclasses import dataclass
from pathlib import Path

_SOURCE = (Path(__file__).parents[2] / "include/otolith.h").read_text()
TEXT = " ".join(re.sub(r"/\*.*?\*/|^#.*?$", "", _SOURCE, flags=re.S | re.M).split())


@dataclass
class Function:
    result: str
    name: str
    parameters: list[tuple[str, str]]

    def __str__(self):
        return f"{self.name}({', '.join(kind for kind, _ in self.parameters)}) -> {self.result}"


def _function(result, name, parameters):
    """An array parameter counts as a pointer."""
    parts = re.findall(r" ?([^,]*?) ?(\w+)(\[\w*\])?(?:,|$)", parameters)
    pairs = [(kind + " *" * bool(array), name) for kind, name, array in parts if kind]
    return Function(result.strip(), name, pairs)


FUNCTIONS = [_function(*f) for f in re.findall(r"([\w *]+?)(otolith_\w+)\(([^)]*)\);", TEXT)]
CALLBACKS = [_function(*f) for f in re.findall(r"typedef ([\w *]+)\(\*(\w+)\)\(([^)]*)\);", TEXT)]
HANDLES = re.findall(r"typedef struct (\w+) \1;", TEXT)
CONSTANTS = sorted(set(re.findall(r"\bOTOLITH_\w+", TEXT)))
STRUCTS = {
    name: re.findall(r"(\w+)(?:\[\w+\])*(?: __attribute__\S*)?[,;]", body)
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", TEXT)
}
