"""Builds programs for `run`, and holds what they do under it to what they do alone."""

from reports import Target, parse_report
from workshop import ORIGIN, calls, defines

PRELUDE = "#define _GNU_SOURCE\n" + "".join(
    f"#include <{name}.h>\n"
    for name in ("dlfcn", "errno", "fcntl", "pthread", "signal", "spawn", "stdio", "stdlib", "sys/wait", "unistd")
)


def host(shop, body, *flags, cc="gcc", before=""):
    return shop.program("host", f"{PRELUDE}{before}\nint main(void) {{ {body}; return 0; }}", ORIGIN, *flags, cc=cc)


def watch(shop, *command, options=(), **settings):
    """Runs the command alone and watched, holds the two to be alike, and returns all findings as one target's."""
    alone = shop.run(*command, **settings)
    done = shop.doctor("run", "--report", "report.json", *options, "--", *command, **settings)
    assert (done.returncode, done.stdout) == (alone.returncode, alone.stdout), done.stderr
    assert done.stderr.startswith(alone.stderr)
    report = parse_report((shop / "report.json").read_text())
    findings = [finding for target in report["targets"] for finding in target["findings"]]
    return Target(report, findings=findings, said=done.stderr, printed=done.stdout)


def underlinked(shop, path, *flags, cc="gcc"):
    shop.library("rt/librt9.so", defines("rt_register"), cc=cc)
    return shop.library(path, calls("comm", "rt_register"), *flags, cc=cc)
