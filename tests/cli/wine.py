"""Wine, as the real loader for Windows files."""

import fcntl
import functools
import os
import re
import subprocess
import tempfile

from reports import CHECKOUT
from workshop import SYSTEM_PATH, needs

HOME = CHECKOUT / "build/wine"
MINGW = "x86_64-w64-mingw32-gcc-posix"
# Without wineboot, no service starts that would keep the output open.
SETTINGS = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,wineboot.exe,conhost.exe=",
}


@functools.cache
def prepare():
    """Makes the prefix, and a program that opens its arguments with LoadLibraryEx. Both are kept for later runs."""
    needs("wine", "wineserver", MINGW)
    HOME.mkdir(parents=True, exist_ok=True)
    with open(HOME / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (HOME / "opener.exe").exists():
            env = {
                **SETTINGS,
                "PATH": SYSTEM_PATH,
                "HOME": str(HOME),
                "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            }
            quiet = {
                "env": env,
                "stdout": subprocess.DEVNULL,
                "stderr": subprocess.DEVNULL,
                "check": True,
                "timeout": 600,
            }
            subprocess.run(["wine", "winecfg", "-v", "win10"], **quiet)
            subprocess.run(["wineserver", "--wait"], **quiet)
            (HOME / "prefix/.update-timestamp").write_text("disable")
            subprocess.run([MINGW, "-s", CHECKOUT / "fixtures/windows_opener.c", "-o", HOME / "opener.exe"], **quiet)
    return HOME / "opener.exe"


def spelled(path):
    return "Z:" + str(path).replace("/", "\\")


def run(shop, *command, path=(), env=None, debug="-all"):
    prepare()
    settings = {
        **SETTINGS,
        "LANG": "C.UTF-8",
        "WINEDEBUG": debug,
        "WINEPATH": ";".join(spelled(shop / each) for each in path),
    }
    # Two first runs can wait for each other, and Wine's server would keep a pipe open.
    with open(HOME / "lock", "w") as lock, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        fcntl.flock(lock, fcntl.LOCK_EX)
        streams = {"capture_output": False, "stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
        done = shop.run("wine", *command, env={**settings, **(env or {})}, **streams)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, done.returncode, out.read(), err.read())


def loaded_files(shop, *command, path=()):
    """The workshop's files that a command loads, or None if Windows would refuse it."""
    done = run(shop, *command, path=path, debug="-all,warn+module,+loaddll")
    # Wine binds a missing function to a stub, where Windows fails.
    if done.returncode != 0 or "No implementation for" in done.stderr:
        return None
    paths = (re.sub(r"\\+", "/", each) for each in re.findall(r'Loaded L"Z:(.*)" at', done.stderr))
    return {os.path.normpath(each).lower() for each in paths if each.startswith(str(shop.dir))}
