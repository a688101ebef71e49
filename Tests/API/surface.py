"""Lists what Otolith makes public, a line for each promise. Run alone, it adds to the lists."""

import dataclasses
import enum
import inspect
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import c_header

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PREFIX = Path(os.environ.get("OTOLITH_PREFIX", ROOT / "build/prefix"))
# Only the package makes these.
PRIVATE = {"Stream.__init__", "Subscription.__init__"}
SWIFT_MODULES = ["Otolith", "OtolithCore", "OtolithIIO", "OtolithLogs", "OtolithModel"]


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def exported_symbols():
    symbols = output("nm", "--dynamic", "--defined-only", PREFIX / "lib/libotolith.so")
    return [line.split()[-1] for line in symbols.splitlines()]


def c():
    """Versioned symbols, prototypes, constants, and each field's offset and size."""
    prints = []
    for struct, fields in c_header.STRUCTS.items():
        prints += [
            f'printf("{struct}.{field}: %zu bytes at %zu\\n", sizeof((({struct} *)0)->{field}), '
            f"offsetof({struct}, {field}));"
            for field in fields
        ]
    source = f"#include <otolith.h>\n#include <stdio.h>\nint main(void) {{ {' '.join(prints)} }}"
    with tempfile.TemporaryDirectory() as folder:
        output("cc", f"-I{PREFIX}/include", "-xc", "-", "-o", f"{folder}/layout", input=source)
        layout = output(f"{folder}/layout").splitlines()
    layout += [f"{name} = {value}" for name, value in c_header.LIBRARY.values(PREFIX).items()]
    return [*exported_symbols(), *map(str, c_header.FUNCTIONS + c_header.CALLBACKS), *layout]


def core():
    """Prototypes, constants and members. The archive is linked in, so layouts may change."""
    header = c_header.CORE
    members = [f"{name}.{member}" for name in header.members for member in header.members[name]]
    values = [f"{name} = {value}" for name, value in header.values(PREFIX).items()]
    return [*map(str, header.functions), *values, *members]


def _is_optional_keyword(p):
    return p.kind == p.VAR_KEYWORD or (p.kind == p.KEYWORD_ONLY and p.default != p.empty)


def _signatures(function):
    """With each number of its optional keywords, so that a new one only adds a line.

    Annotations are left out, since their spelling differs between versions of Python and numpy.
    """
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters]
    rest = [p for p in bare if p.kind == p.VAR_KEYWORD]
    yield str(inspect.Signature(bare))
    while bare and _is_optional_keyword(bare[-1]):
        bare.pop()
        yield from {str(inspect.Signature(bare)), str(inspect.Signature(bare + rest))}


def _members(name, value):
    if inspect.isfunction(value):
        yield from (name + signature for signature in _signatures(value))
    elif not inspect.isclass(value):
        yield name
    elif issubclass(value, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in value)
    else:
        yield f"{name}: {', '.join(base.__name__ for base in value.__bases__)}"
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        yield from (f"{name}.{field.name}" for field in fields if field.name[0] != "_")
        for key, member in vars(value).items():
            member = getattr(member, "__func__", member)
            is_ours = inspect.isfunction(member) and member.__code__.co_filename.endswith(".py")
            is_protocol = key.endswith("__") and is_ours and not fields
            if (key[0] != "_" or is_protocol) and f"{name}.{key}" not in PRIVATE:
                yield from _members(f"{name}.{key}", member)


def python():
    import otolith

    lines = [line for name in otolith.__all__ for line in _members(name, getattr(otolith, name))]
    return [*lines, *list(_members("Monitor.on", otolith._handlers.Handlers))[2:]]


def _swift(modules):
    """The declarations in the symbol graphs of the debug build."""
    built = ROOT / ".build/debug"
    maps = [*built.glob("Otolith*.build/module.modulemap"), *ROOT.glob("Sources/*/*/*.modulemap")]
    target = json.loads(output("swiftc", "-print-target-info"))["target"]["triple"]
    with tempfile.TemporaryDirectory() as folder:
        for module in modules:
            output(
                *("swift", "symbolgraph-extract", "-module-name", module, "-target", target),
                *("-I", built / "Modules", "-output-dir", folder, "-skip-synthesized-members"),
                *(word for map in maps for word in ("-Xcc", f"-fmodule-map-file={map}")),
            )
        graphs = [json.loads(path.read_text()) for path in Path(folder).iterdir()]
    names = {s["identifier"]["precise"]: s["pathComponents"] for g in graphs for s in g["symbols"]}
    conformances = {}
    for graph in graphs:
        for symbol in graph["symbols"]:
            if "::SYNTHESIZED::" not in symbol["identifier"]["precise"]:
                text = "".join(part["spelling"] for part in symbol["declarationFragments"])
                yield f"{'.'.join(symbol['pathComponents'][:-1])}: {text}".removeprefix(": ")
        for link in graph["relationships"]:
            if link["kind"] == "conformsTo" and link["source"] in names:
                protocol = link.get("targetFallback") or ".".join(names[link["target"]])
                conformances.setdefault(".".join(names[link["source"]]), set()).add(protocol)
    for name, protocols in conformances.items():
        implied = {"Swift.SendableMetatype", "Swift.Copyable", "Swift.Escapable"}
        if listed := sorted(p.split(".")[-1] for p in protocols - implied):
            yield f"{name} is {', '.join(listed)}"


def swift():
    return list(_swift(SWIFT_MODULES))


def streams():
    return list(_swift(["OtolithStreams", "OtolithStreamsAsync"]))


def tool():
    """Commands, their options, and the settings with their defaults."""

    def rows(*words):
        text = output(PREFIX / "bin/otolith", "help", *words)
        return re.findall(r"^  (\S+) .*?(?: (\[[^ ]*\]))?$", text, flags=re.M)

    lines = [f"setting {name} {default}".strip() for name, default in rows("settings")]
    for command, _ in rows():
        lines += [command, *(f"{command} {option}" for option, _ in rows(command))]
    return lines


SURFACES = {surface.__name__: surface for surface in (c, core, python, swift, streams, tool)}


def promised(name):
    return (HERE / f"{name}.txt").read_text().splitlines()


def meaning(line):
    """A caller cannot tell a stored property from one with a getter and a setter."""
    return line.removesuffix(" { get set }")


if __name__ == "__main__":
    for name, surface in SURFACES.items():
        lines = {meaning(line): line for line in [*surface(), *promised(name)]}
        (HERE / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(lines.values())))
