"""Reads the declarations of the two C headers, which keep to a few plain forms."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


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


class Header:
    def __init__(self, name):
        source = (Path(__file__).parents[2] / "include" / name).read_text()
        text = " ".join(re.sub(r"/\*.*?\*/|^#.*?$", "", source, flags=re.S | re.M).split())
        self.name, self.text = name, text
        prototypes = re.findall(r"([\w *]+?)(otolith_\w+)\(([^)]*)\);", text)
        self.functions = [_function(*prototype) for prototype in prototypes]
        self.constants = sorted(set(re.findall(r"\bOTOLITH_\w+", text)))
        structs = re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", text)
        self.members = {name: list(_members(body)) for name, body in structs}

    def values(self, prefix):
        """Of the constants, as the compiler has them."""
        prints = "".join(f'printf("%d\\n", (int){name});' for name in self.constants)
        source = f"#include <{self.name}>\n#include <stdio.h>\nint main(void) {{ {prints} }}"
        with tempfile.TemporaryDirectory() as folder:
            build = ["cc", f"-I{prefix}/include", "-xc", "-", "-o", f"{folder}/values"]
            subprocess.run(build, input=source, text=True, check=True)
            numbers = subprocess.check_output(f"{folder}/values").split()
        return dict(zip(self.constants, map(int, numbers), strict=True))


def _members(body):
    """In order. One within a struct is named with a dot."""
    pattern = r"struct \{(.*?)\} (\w+);|(\w+)(?:\[\w+\])*(?: __attribute__\S*)?[,;]"
    for inner, group, name in re.findall(pattern, body):
        yield from (f"{group}.{member}" for member in _members(inner)) if group else [name]


LIBRARY, CORE = Header("otolith.h"), Header("otolith_core.h")
FUNCTIONS, STRUCTS = LIBRARY.functions, LIBRARY.members
CALLBACKS = [
    _function(*f) for f in re.findall(r"typedef ([\w *]+)\(\*(\w+)\)\(([^)]*)\);", LIBRARY.text)
]
HANDLES = re.findall(r"typedef struct (\w+) \1;", LIBRARY.text)
