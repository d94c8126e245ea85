"""Builds small programs and libraries, and holds libdoctor's word on them against the real loader's."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from reports import CHECKOUT, Target, parse_report

FIXTURES = CHECKOUT / "fixtures"
LIBDOCTOR = os.environ.get("LIBDOCTOR", str(CHECKOUT / "build/release/bin/libdoctor"))
VERSION = re.search(r"project\(libdoctor VERSION (\S+)", (CHECKOUT / "CMakeLists.txt").read_text())[1]
IS_SANITIZED = Path(LIBDOCTOR).parents[1].name in ("asan", "tsan")
# Nothing of the build's toolchain may reach a fixture, or the environment that is judged.
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

ORIGIN = "-Wl,-rpath,$ORIGIN"
MAIN = "int main(void) { return 0; }"
OPENER = (FIXTURES / "opener.c").read_text()
MUSL_LOADER = "/lib/ld-musl-x86_64.so.1"
GLIBC_LOADER = "/lib64/ld-linux-x86-64.so.2"
GLIBC_MINOR = int(platform.libc_ver()[1].split(".")[1])
CUDA = Path("/usr/local/cuda")


def seeds(count):
    """The first few, or FIRST:END from LIBDOCTOR_SEEDS."""
    return range(*map(int, os.environ.get("LIBDOCTOR_SEEDS", f"0:{count}").split(":")))


def runpath(*entries):
    return "-Wl,--enable-new-dtags,-rpath," + ":".join(map(str, entries))


def rpath(*entries):
    return "-Wl,--disable-new-dtags,-rpath," + ":".join(map(str, entries))


def defines(*names, result=0):
    return "".join(f"int {name}(void) {{ return {result}; }}\n" for name in names)


def calls(caller, *names):
    declarations = "".join(f"int {name}(void);\n" for name in names)
    return f"{declarations}int {caller}(void) {{ return {' + '.join(f'{name}()' for name in names)}; }}\n"


def needs(*things, installable=True):
    """Skips a test that lacks a tool or file. CI installs all that it can, so there a lack is a failure."""
    for thing in map(str, things):
        if not (os.path.exists(thing) if thing.startswith("/") else shutil.which(thing, path=SYSTEM_PATH)):
            (pytest.fail if installable and os.environ.get("CI") else pytest.skip)(f"needs {thing}")


def needs_helper(name):
    """Returns the helper program, or skips a test of what this build leaves out."""
    helper = Path(LIBDOCTOR).parents[1] / f"lib/libdoctor/libdoctor-{name.lower()}-{VERSION}"
    if not helper.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs a build with {name}")
    return helper


class Workshop:
    def __init__(self, directory, opener):
        self.dir = Path(directory).resolve()
        self.opener = opener
        self.env = {"PATH": SYSTEM_PATH, "HOME": str(self.dir / "home")}
        if IS_SANITIZED:
            # Some tests export LD_PRELOAD. A fake stack would take a third of the time, so only the unit tests have one.
            self.env["ASAN_OPTIONS"] = "verify_asan_link_order=0:detect_stack_use_after_return=0:malloc_context_size=4"
        self.prefix = []  # Goes before libdoctor and the witness alike.
        self.texts = None  # In a pinned test: the text of each report that has findings.

    def __truediv__(self, path):
        return self.dir / path

    def run(self, *command, env=None, **options):
        merged = {name: str(value) for name, value in {**self.env, **(env or {})}.items()}
        options = {"capture_output": True, "timeout": 60, "text": True, "errors": "replace", "cwd": self.dir, **options}
        return subprocess.run([os.fspath(word) for word in command], env=merged, **options)

    def must(self, *command, **options):
        done = self.run(*command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def nm(self, *arguments):
        """Told the format, nm loads no plugins. LLVM's would take most of its time."""
        return self.must("nm", "--target=elf64-little", *arguments)

    def needs_right_to(self, *command):
        if self.run(*command).returncode != 0:
            pytest.skip(f"needs the right to run {command[0]}")

    def use_strace(self, *options):
        """From now on, libdoctor and the witness run under strace. Returns its log."""
        needs("strace")
        self.needs_right_to("strace", "true")
        self.prefix = ["strace", "-o", self / "calls", *options]
        return self / "calls"

    def give_up_roots_rights(self):
        """From now on, libdoctor and the witness are held to the files' modes."""
        if os.getuid() == 0:
            needs("setpriv")
            self.prefix = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]

    # Making files

    def place(self, path):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        return self / path

    def write(self, path, content, mode=0o644):
        self.place(path).write_bytes(content if isinstance(content, bytes) else content.encode())
        (self / path).chmod(mode)
        return self / path

    def link(self, path, target):
        self.place(path).symlink_to(target)

    def copy(self, source, path):
        return Path(shutil.copy(self / source, self.place(path)))

    def move(self, source, path):
        (self / source).rename(self.place(path))

    def remove(self, path):
        shutil.rmtree(self / path) if (self / path).is_dir() else (self / path).unlink()

    def patch(self, path, offset, data):
        with open(self / path, "r+b") as file:
            file.seek(offset)
            file.write(data)

    def program(self, path, source=MAIN, *flags, cc="gcc"):
        needs(cc)
        language = "c++" if "++" in cc else "c"
        command = [cc, "-w", "-pipe", "-fPIC", "-x", language, "-", "-x", "none", "-Wl,--no-as-needed"]
        self.must(*command, "-o", self.place(path), *flags, input=source, env={"LD_LIBRARY_PATH": "", "LD_PRELOAD": ""})
        return self / path

    def library(self, path, source, *flags, soname=None, cc="gcc"):
        soname = Path(path).name if soname is None else soname
        return self.program(
            path, source, "-shared", *(["-Xlinker", f"-soname={soname}"] if soname else []), *flags, cc=cc
        )

    def versions(self, script):
        """The flag that links with this version script."""
        return f"-Wl,--version-script,{self.write(f'.maps/{abs(hash(script))}', script)}"

    def make_root(self, name="root"):
        """A file tree with this machine's glibc in it."""
        needs("chroot", "ldconfig")
        self.needs_right_to("chroot", "/", "true")
        for path in (GLIBC_LOADER, "/lib/x86_64-linux-gnu/libc.so.6"):
            self.copy(path, name + path)
        (self / name / "etc").mkdir(exist_ok=True)
        return self / name

    # Judging them

    def doctor(self, *arguments, **options):
        return self.run(*self.prefix, LIBDOCTOR, *arguments, **options)

    def report(self, *arguments, **options):
        done = self.doctor(*arguments, "--json", **options)
        assert done.returncode in (0, 1), done.stderr
        target = Target(parse_report(done.stdout)["targets"][0])
        target.status = done.returncode
        if self.texts is not None and target["findings"]:
            self.pin(*arguments, *["-v"] * (not target.findings), **options)
        return target

    def pin(self, *arguments, **options):
        self.texts.append(f"$ libdoctor {' '.join(map(str, arguments))}\n{self.doctor(*arguments, **options).stdout}")

    def check(self, *arguments, **options):
        target = self.report("check", *arguments, **options)
        has_error = any(finding["severity"] == "error" for finding in target.findings)
        assert has_error == (target["verdict"] == "fails")
        assert "--fail-on" in arguments or target.status == has_error
        return target

    def sweep(self, *words, **options):
        """Checks many files, and returns their targets by path."""
        done = self.doctor("check", *words, "--json", **options)
        assert done.returncode in (0, 1), done.stderr
        targets = parse_report(done.stdout)["targets"]
        return {os.path.normpath(each["path"]).removeprefix(f"{self.dir}/"): Target(each) for each in targets}

    def host(self, path, *api, flags=()):
        """A program that opens its arguments, and offers them these functions."""
        return self.program(path, defines(*api) + OPENER, "-rdynamic", *flags)

    def must_fix(self, *arguments, **options):
        target = self.report("fix", *arguments, **options)
        assert (target.status, target["verdict"]) == (0, "loads"), target
        return target["mending"]

    def starts(self, program, *options, root=None):
        """Checks a program, with a real start of it as the witness."""
        if root:
            return self._judge(self.check(program, "--root", root, *options), ["chroot", root, program])
        return self._judge(self.check(program, *options), [program])

    def opens(self, *libraries, host=None, options=()):
        """Checks the last library, with a real dlopen of each in turn as the witness. A + means RTLD_GLOBAL."""
        flags = ["--host", host] if host else []
        for earlier in libraries[:-1]:
            flags += ["--after-global", earlier[1:]] if earlier.startswith("+") else ["--after", earlier]
        return self._judge(self.check(libraries[-1], *flags, *options), [host or self.opener, *libraries])

    def witness(self, command, first=":"):
        script = f'{first}\nulimit -c 0; LD_BIND_NOW=1 exec "$@"'
        return self.run(*self.prefix, "sh", "-ec", script, "sh", *command)

    def _judge(self, target, command):
        real = self.witness(command)
        said = real.stdout + real.stderr
        assert (target["verdict"] == "loads") == (real.returncode == 0), (said, target["findings"])
        errors = [finding for finding in target.findings if finding["severity"] == "error"]
        if len(errors) == 1 and errors[0]["code"] != "interpreter-not-found":
            assert errors[0].get("loader_says", "") in said
        for fix in (fix for finding in target.findings for fix in finding.cures):
            self._carry_out(fix, command)
        return target

    def _carry_out(self, fix, command):
        """Whatever is called verified must work, pasted as it is."""
        saved = self.dir.with_name(self.dir.name + ".saved")
        changes_files = fix["kind"] != "environment"
        if changes_files:
            self.must("cp", "-a", self.dir, saved)
        try:
            real = self.witness(command, first=f"export {fix['prefix']}" if "prefix" in fix else fix["command"])
            assert real.returncode == 0, (fix, real.stdout, real.stderr)
        finally:
            if changes_files:
                shutil.rmtree(self.dir)
                saved.rename(self.dir)
