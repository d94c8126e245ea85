"""Writes small Windows programs and DLLs. It needs no toolchain, and hundreds of them take no time."""

import struct

MACHINES = {"x64": 0x8664, "x86": 0x14C, "arm64": 0xAA64}
START = 0x1000
RETURN_ZERO = b"\x31\xc0\xc3"


class _Section:
    def __init__(self, wide):
        self.bytes = bytearray(RETURN_ZERO)
        self.word = "Q" if wide else "I"

    def add(self, data):
        """Returns the relative address."""
        self.bytes += bytes(-len(self.bytes) % 8)
        address = START + len(self.bytes)
        self.bytes += data.encode() + b"\0" if isinstance(data, str) else data
        return address

    def add_list(self, kind, values):
        return self.add(struct.pack(f"<{len(values)}{kind}", *values))

    def add_thunks(self, names):
        by_ordinal = 1 << (63 if self.word == "Q" else 31)
        thunks = [by_ordinal | name if isinstance(name, int) else self.add("\0\0" + name) for name in names]
        return self.add_list(self.word, [*thunks, 0]), self.add_list(self.word, [*thunks, 0])

    def add_imports(self, imports):
        rows = b""
        for dll, names in imports.items():
            lookup, addresses = self.add_thunks(names)
            rows += struct.pack("<5I", lookup, 0, 0, self.add(dll), addresses)
        return self.add(rows + bytes(20)), len(rows) + 20

    def add_delay_imports(self, imports):
        rows = b""
        for dll, names in imports.items():
            lookup, addresses = self.add_thunks(names)
            rows += struct.pack("<8I", 1, self.add(dll), self.add(bytes(8)), addresses, lookup, 0, 0, 0)
        return self.add(rows + bytes(32)), len(rows) + 32

    def add_exports(self, exports):
        names = sorted(exports)
        table = self.add(bytes(40))
        addresses = self.add_list("I", [self.add(exports[name]) if exports[name] else START for name in names])
        pointers = self.add_list("I", [self.add(name) for name in names])
        slots = self.add_list("H", range(len(names)))
        counts = (1, len(names), len(names))
        struct.pack_into("<7I", self.bytes, table - START + 12, self.add("x.dll"), *counts, addresses, pointers, slots)
        return table, START + len(self.bytes) - table

    def add_resource(self, kind, number, data):
        folders = [(kind, 1 << 31 | 24), (number, 1 << 31 | 48), (1033, 72)]
        tree = b"".join(struct.pack("<14xH2I", 1, *entry) for entry in folders)
        top = self.add(tree + bytes(16) + data)
        struct.pack_into("<2I", self.bytes, top - START + 72, top + 88, len(data))
        return top, 88 + len(data)


def manifest_for(assembly):
    identity = f'<assemblyIdentity type="win32" name="{assembly}" version="1.0.0.0" processorArchitecture="amd64"/>'
    dependency = f"<dependency><dependentAssembly>{identity}</dependentAssembly></dependency>"
    return f'<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">{dependency}</assembly>'


def build(
    exports=(), imports=None, *, program=False, delayed=None, machine="x64", manifest="", version=(), linker=(14, 0),
    signed=False,
):  # fmt: skip
    """`exports` are names, or a dict in which a value such as "other.name" is a forwarder. An int is an ordinal."""
    wide = machine != "x86"
    section = _Section(wide)
    directories = [(0, 0)] * 16
    if exports:
        directories[0] = section.add_exports(exports if isinstance(exports, dict) else dict.fromkeys(exports))
    if imports:
        directories[1] = section.add_imports(imports)
    if manifest:
        directories[2] = section.add_resource(24, 1 if program else 2, manifest.encode())
    if version:
        directories[2] = section.add_resource(16, 1, struct.pack("<2I4H", 0xFEEF04BD, 0, *version[::-1], 0, 0))
    if signed:
        directories[4] = (0x400, 8)
    if delayed:
        directories[13] = section.add_delay_imports(delayed)

    body = bytes(section.bytes) + bytes(-len(section.bytes) % 512)
    optional = struct.pack("<H2B5I", 0x20B if wide else 0x10B, *linker, len(body), 0, 0, START * program, START)
    optional += struct.pack("<Q", 0x180000000) if wide else struct.pack("<2I", START, 0x10000000)
    image_size = START + len(body) + -len(body) % 4096
    optional += struct.pack("<2I6H4I2H", 4096, 512, 6, 0, 0, 0, 6, 0, 0, image_size, 0x400, 0, 3, 0x140)
    optional += struct.pack(f"<4{section.word}2I", 1 << 20, 4096, 1 << 20, 4096, 0, 16)
    optional += b"".join(struct.pack("<2I", *entry) for entry in directories)
    flags = (0x22 if wide else 0x102) | (0 if program else 0x2000)
    header = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x80).ljust(0x44, b"\0")
    header += b"PE\0\0" + struct.pack("<2H3I2H", MACHINES[machine], 1, 0, 0, 0, len(optional), flags) + optional
    header += struct.pack("<8s4I12xI", b".text", len(body), START, len(body), 0x400, 0xE0000060)
    return header.ljust(0x400, b"\0") + body
