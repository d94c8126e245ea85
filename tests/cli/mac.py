"""Builds Mach-O files with clang and lld, and no SDK. No dyld can witness these, so the tests only call libdoctor."""

import json
from pathlib import Path

from workshop import needs

ARCHITECTURES = ["arm64", "x86_64"]


def stub_v4(name, symbols=(), reexports=()):
    targets = f"targets: [ {', '.join(f'{each}-{system}' for each in ARCHITECTURES for system in ('macos', 'ios'))} ]"
    lines = ["--- !tapi-tbd", "tbd-version: 4", targets, f"install-name: '{name}'"]
    if reexports:
        lines += ["reexported-libraries:", f"  - {targets}", f"    libraries: {json.dumps(list(reexports))}"]
    return "\n".join([*lines, "exports:", f"  - {targets}", f"    symbols: {json.dumps(list(symbols))}", "...", ""])


class Mac:
    def __init__(self, shop):
        needs("clang", "ld64.lld-19", "llvm-objdump-19")
        self.shop = shop
        self.system = shop.write(
            ".link/libSystem.tbd", stub_v4("/usr/lib/libSystem.B.dylib", ["dyld_stub_binder", "_puts", "_newcall"])
        )

    def program(self, path, source, *flags, arch="arm64", system="macos", minimum="12.0", sdk="14.0", language="c"):
        compiler = ["clang", "-w", "-target", f"{arch}-apple-{system}{minimum}", "-x", language, "-c", "-"]
        self.shop.must(*compiler, "-o", ".link/unit.o", input=source)
        linker = ["ld64.lld-19", "-arch", arch, "-platform_version", system, minimum, sdk, "-headerpad", "200"]
        self.shop.must(*linker, ".link/unit.o", self.system, "-o", self.shop.place(path), *flags)
        return self.shop / path

    def dylib(self, path, source, *flags, name=None, **options):
        return self.program(
            path, source, "-dylib", "-install_name", name or f"@rpath/{Path(path).name}", *flags, **options
        )

    def fat(self, path, *slices):
        self.shop.must("llvm-lipo-19", "-create", *slices, "-output", self.shop.place(path))
        return self.shop / path

    def objdump(self, path, *flags):
        return self.shop.must("llvm-objdump-19", "--macho", *flags, path)
