"""Random graphs of libraries, built for real, and what the real loader makes of them."""

import os
import random
import re
import struct
from dataclasses import dataclass, field

from witnesses import run_in_root
from workshop import FIXTURES, rpath, runpath

FUNCTIONS = ["f0", "f1", "f2", "f3", "f4"]
VARIABLES = ["v0", "v1", "u0"]  # u0 may be unique.
THREAD_LOCAL = "t0"
SYMBOLS = [*FUNCTIONS, *VARIABLES, THREAD_LOCAL]
DIRECTORIES = ["d0", "d1", "d2"]
SUBDIRECTORIES = ["tls", "x86_64", "tls/x86_64", "x86_64/x86_64", "glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3"]
TUNABLES = [
    *(f"glibc.cpu.hwcaps=-{name}" for name in ["AVX2", "SSE4_2", "OSXSAVE", "F16C", "XSAVE,-XSAVEC"]),
    *(f"glibc.rtld.optional_static_tls={size}" for size in ["0", "0x400", "2048"]),
    *(f"glibc.rtld.nns={count}" for count in [1, 8, 99]),
    *(f"glibc.rtld.execstack={mode}" for mode in ["0", "1", "2", "0x2"]),
]
NEWER_KERNEL = (
    r'__asm__(".pushsection .note.ABI-tag,\"a\",@note; .balign 4; .long 4, 16, 1; .asciz \"GNU\"; .long 0, 99, 0, 0;'
    ' .popsection");'
)


def claim_alignment(path, alignment):
    """As a tool does that moves segments by whole pages."""
    data = bytearray(path.read_bytes())
    table, count = struct.unpack_from("<Q", data, 32)[0], struct.unpack_from("<H", data, 56)[0]
    for header in range(table, table + 56 * count, 56):
        if struct.unpack_from("<I", data, header)[0] == 1:
            struct.pack_into("<Q", data, header + 48, alignment)
    path.write_bytes(data)


@dataclass
class Flavour:
    cc: str
    is_musl: bool = False
    emulator: str = ""
    sysroot: str = ""
    in_root: bool = False
    program_flags: tuple = ()


@dataclass
class Truth:
    loads: bool
    said: str
    crashed: bool
    order: list = field(default_factory=list)  # Of what the last step loaded.
    earlier: list = field(default_factory=list)
    bindings: set = field(default_factory=set)


class Graph:
    """Each name has a stub, which its users link against, and up to two real copies that may differ from it."""

    def __init__(self, shop, flavour, seed):
        self.shop, self.flavour, self.random = shop, flavour, random.Random(seed)
        self.root = shop / "root" if flavour.emulator or flavour.in_root else None
        self.home = (self.root or shop.dir) / "g"
        self.seen_as = "/g" if self.root else str(self.home)
        self.names = [f"libg{i}.so" for i in range(self.random.randint(2, 6))]
        self.promised = {name: self._draw_exports() for name in self.names}
        self.opens = []
        if self.chance(0.4):
            self.opens = [self.random.choice(["", "+"]) + self._draw_name() for _ in range(self.random.randint(0, 2))]
            self.opens.append(self._draw_name())

        for name in self.names:
            self._build(shop / "stubs" / name, self.promised[name], soname=name)
        for name in self.names:
            self._install(name)
        self._build_program()
        if flavour.in_root:
            shop.link("root/proc/self/exe", "/g/bin/app")  # The loader needs that for the program's $ORIGIN.
        self.env = {}
        if self.chance(0.75):
            self.env["LD_LIBRARY_PATH"] = ":".join(self._draw_path(relative_to_origin=False))
        if self.chance(0.15):
            self.env["LD_PRELOAD"] = self._draw_name()
        if self.chance(0.4):
            self.env["GLIBC_TUNABLES"] = ":".join(self.random.sample(TUNABLES, 2))
            if flavour.emulator:  # It takes a comma for the end of a variable.
                self.env["GLIBC_TUNABLES"] = self.env["GLIBC_TUNABLES"].replace(",", "")

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, things, probability):
        return self.random.sample(things, sum(self.chance(probability) for _ in things))

    def _draw_exports(self):
        versions = ["V1", "V2"] if self.chance(0.4) else [None]
        return {symbol: self.random.choice(versions) for symbol in self.some(SYMBOLS, 0.45)}

    def _draw_name(self):
        name = self.random.choice(self.names)
        return f"{self.seen_as}/{self.random.choice(DIRECTORIES)}/{name}" if self.chance(0.15) else name

    def _draw_path(self, relative_to_origin=True):
        bases = [self.seen_as, "$ORIGIN/..", "${ORIGIN}/.."] if relative_to_origin else [self.seen_as]
        return [f"{self.random.choice(bases)}/{name}" for name in self.some(DIRECTORIES, 0.85)]

    def _draw_needs(self, probability, but=None):
        needed = self.some([name for name in self.names if name != but], probability)
        uses = [symbol for name in needed for symbol in self.some(list(self.promised[name]), 0.5)]
        flags = [self.shop / "stubs" / name for name in needed]
        if self.chance(0.6):
            flags.append(self.random.choice([rpath, runpath])(*self._draw_path()))
        flags.append("-Wl,--hash-style=" + self.random.choice(["gnu", "gnu", "sysv", "both"]))
        return uses, flags

    def _install(self, name):
        for directory in self.random.sample(DIRECTORIES, self.random.choice([1, 1, 2, 2])):
            path = self.shop.place(self.home / directory / name)
            if self.chance(0.04):
                self.shop.link(path, self.random.choice([self.random.choice(self.names), f"../d0/{name}"]))
            elif self.chance(0.02):
                self.shop.write(path, "no library at all\n" * 9)
            elif self.chance(0.03) and self.flavour.cc == "gcc":
                self.shop.library(path, "int other;", "-m32", "-nostdlib")
            else:
                below = self.random.choice(SUBDIRECTORIES) if self.chance(0.1) else ""
                self._build_copy(self.home / directory / below / name, name)

    def _build_copy(self, path, name):
        exports = {symbol: version for symbol, version in self.promised[name].items() if self.chance(0.97)}
        if self.chance(0.12):
            exports = (
                dict.fromkeys(exports) if self.chance(0.3) else {s: self.random.choice(["V1", "V2"]) for s in exports}
            )
        for symbol, version in self._draw_exports().items():
            if self.chance(0.4):
                exports.setdefault(symbol, version)
        uses, flags = self._draw_needs(0.3, but=name)
        flags += self.some(["-Wl,-z,now", "-Wl,-Bsymbolic", "-Wl,-z,nodefaultlib"], 0.12)
        if self.flavour.is_musl:
            flags.append("-Wl,-z,now")  # What was opened earlier is taken to have been opened lazily.
        if self.chance(0.06) and not self.opens:
            flags.append(f"-Wl,{self.random.choice(['-F', '-f'])},libg{self.random.randint(int(name[4]) + 1, 6)}.so")
        soname = self.random.choice(["", self.random.choice(self.names)]) if self.chance(0.08) else name
        more = self._draw_thread_data() + NEWER_KERNEL * self.chance(0.02)
        is_x86 = not self.flavour.emulator
        if is_x86:
            flags += self.some(["-Wl,-z,pack-relative-relocs", "-Wl,-z,execstack"], 0.025)
            flags += ["-mtls-dialect=gnu2"] * self.chance(0.2)
        uses += self.some(list(exports), 0.5) + self.some(SYMBOLS, 0.03)
        self._build(path, exports, uses, flags, soname, more)
        if is_x86 and self.chance(0.025):
            claim_alignment(path, self.random.choice([0x10000, 0x200000]))

    def _draw_thread_data(self):
        """Two or three of these come near the edge of glibc's spare room."""
        if not self.chance(0.3):
            return ""
        size = self.random.choice([self.random.randint(1, 900), self.random.randint(1600, 1740)])
        alignment = self.random.choice([1, 8, 16, 16, 32, 64, 128])
        model = self.random.choice(["initial-exec", "initial-exec", "global-dynamic"])
        marks = f'__attribute__((aligned({alignment}), tls_model("{model}")))'
        return f"{marks} static __thread char pool[{size}]; __attribute__((used)) static char *use(void) {{ return pool; }}"

    def _build(self, path, exports, uses=None, flags=(), soname="", more=""):
        source = self._source(exports, uses, is_program=False) + more
        nodes = {version: [s for s in exports if exports[s] == version] for version in ("V1", "V2")}
        if any(nodes.values()):
            script = " ".join(
                f"{v} {{ {''.join(s + '; ' for s in symbols)}}};" for v, symbols in nodes.items() if symbols
            )
            flags = [*flags, self.shop.versions(script)]
        self.shop.library(path, source, "-nostdlib", *flags, soname=soname, cc=self.flavour.cc)

    def _build_program(self):
        uses, flags = self._draw_needs(0.15 if self.opens else 0.55)
        source = self._source(dict.fromkeys(self.some(SYMBOLS, 0.12)), uses, is_program=True)
        source += self._draw_thread_data()
        flags += [*self.random.choice([["-pie"], ["-fno-pic", "-no-pie"]]), *self.flavour.program_flags]
        self.program = self.shop.program(
            self.home / "bin/app", source, FIXTURES / "probe.c", "-rdynamic", *flags, cc=self.flavour.cc
        )

    def _source(self, exports, uses, is_program):
        """Every symbol yields an address in the object that defines it. `uses` is None for a stub."""
        lines = ["static char here = 1; void witness(const void *, const char *, const void *);"]
        for symbol in exports:
            mark = ""
            if uses is not None and not is_program and self.chance(0.25):
                mark = self.random.choice(["__attribute__((weak))", '__attribute__((visibility("protected")))'])
            if symbol in FUNCTIONS:
                lines.append(f"{mark} void *{symbol}(void) {{ return &here; }}")
            else:
                lines.append(f"{mark} {'__thread' if symbol == THREAD_LOCAL else ''} void *{symbol} = &here;")
            if symbol == "u0" and not mark and self.chance(0.7):
                lines.append('__asm__(".type u0, %gnu_unique_object");')
        reports = []
        for symbol in dict.fromkeys(uses or []):
            weak = symbol not in exports and symbol != THREAD_LOCAL and not is_program and self.chance(0.15)
            mark = "__attribute__((weak))" if weak else ""
            if symbol in FUNCTIONS:
                lines.append(f"{mark} void *{symbol}(void);")
                value = symbol if weak or self.chance(0.3) else f"{symbol}()"
            else:
                lines.append(f"{mark} extern {'__thread' if symbol == THREAD_LOCAL else ''} void *{symbol};")
                value = symbol if symbol == THREAD_LOCAL else f"&{symbol}"
            reports.append(f'witness(&here, "{symbol}", {value});')
        lines.append(f"__attribute__((constructor)) static void report(void) {{ {' '.join(reports)} }}")
        return "\n".join(lines)

    def file(self, path):
        """One name for a file, however it was reached."""
        if path in (None, "-"):
            return None
        if self.root and not path.startswith(str(self.root)):
            path = f"{self.root}/{path}"
        return os.path.realpath(self.shop.dir / path)

    def run(self, **more):
        env = {**self.env, "LD_BIND_NOW": "1", **more}
        if not self.root:
            return self.shop.run(self.program, *self.opens, env=env)
        if self.flavour.in_root:
            return run_in_root(self.shop, "/g/bin/app", *self.opens, env=env)
        settings = [word for name, value in env.items() for word in ("-E", f"{name}={value}")]
        return self.shop.run(self.flavour.emulator, "-L", self.root, *settings, self.program, *self.opens)

    def truth(self):
        done = self.run()
        lines = [line.split() for line in done.stdout.splitlines()]

        def listed(label):
            # glibc gives the program no name, and musl the vDSO.
            paths = (words[1] if words[1:] else str(self.program) for words in lines if words[0] == label)
            return list(dict.fromkeys(self.file(path) for path in paths if "linux-vdso" not in path))

        earlier = listed("before")
        bindings = {(self.file(words[1]), words[2], self.file(words[3])) for words in lines if words[0] == "bound"}
        order = [path for path in listed("loaded") if path not in earlier]
        return Truth(done.returncode == 0, done.stderr, done.returncode < 0, order, earlier, bindings)

    def traced_bindings(self):
        """glibc's own account of its lookups."""
        log = self.run(LD_DEBUG="bindings").stderr
        found = re.findall(r"binding file (\S+) \[0\] to (\S+) \[0\]: \w+ symbol `(\w+)'", log)
        return {(self.file(user), symbol, self.file(provider)) for user, provider, symbol in found if symbol in SYMBOLS}

    def undefined_symbols(self):
        """All of them, for a program that lacks nothing else. None where the loader does not tell."""
        if self.flavour.is_musl:
            said = self.run().stderr
            found = re.findall(r"Error relocating (\S+): (\w+): symbol not found", said)
            return None if "Error loading" in said else {(self.file(user), symbol) for user, symbol in found}
        done = self.run(LD_TRACE_LOADED_OBJECTS="1", LD_WARN="1")
        if done.returncode != 0 or "link time reference" in done.stderr or "not found" in done.stdout + done.stderr:
            return None
        found = re.findall(r"undefined symbol: (\w+)(?:, version \w+)?\t\((\S+)\)", done.stderr)
        return {(self.file(user), symbol) for symbol, user in found}

    def judged(self):
        program = f"{self.seen_as}/bin/app"
        words = [self.opens[-1], "--host", program] if self.opens else [program]
        for earlier in self.opens[:-1]:
            words += ["--after-global", earlier[1:]] if earlier.startswith("+") else ["--after", earlier]
        for name, value in {**self.env, "LD_BIND_NOW": "1"}.items():
            words += ["--env", f"{name}={value}"]
        return self.shop.check(*words, "--bindings", *(["--root", self.root] if self.root else []))
