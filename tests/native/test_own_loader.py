"""Compares $LIBDOCTOR with the loader of the system that this runs on. It is for the runners of macOS and Windows.

It uses only Python's standard library: python -m unittest discover tests/native
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
import pe  # noqa: E402

SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def build(path, export, provider=None):
    """A library that exports one name. With a provider, it uses that one's `f`."""
    if sys.platform == "win32":
        path.write_bytes(pe.build([export], provider and {provider.name: ["f"]}))
        return
    source = f"extern int f; int *{export} = &f;" if provider else f"int {export};"
    is_mac = sys.platform == "darwin"
    own = (
        [f"-Wl,-install_name,@rpath/{path.name}", "-Wl,-rpath,@loader_path"]
        if is_mac
        else [f"-Wl,-soname,{path.name},-rpath,$ORIGIN"]
    )
    files = ["-x", "c", "-", *(["-x", "none", provider] if provider else [])]
    subprocess.run(["cc", "-shared", "-fPIC", *own, *files, "-o", path], input=source, text=True, check=True)


class OwnLoader(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.user, self.provider = (Path(folder.name, name + SUFFIX) for name in ("libuser", "libprovider"))
        build(self.provider, "f")
        build(self.user, "g", self.provider)

    def errors(self):
        script = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
        real = subprocess.run([sys.executable, "-c", script, str(self.user)], capture_output=True)
        done = subprocess.run([os.environ["LIBDOCTOR"], "check", "--json", str(self.user)], capture_output=True)
        target = json.loads(done.stdout)["targets"][0]
        self.assertEqual(target["verdict"] == "loads", real.returncode == 0, real.stderr)
        return [each["code"] for each in target["findings"] if each["severity"] == "error"]

    def test_a_healthy_pair(self):
        self.assertEqual(self.errors(), [])

    def test_a_missing_library(self):
        self.provider.unlink()
        self.assertEqual(self.errors(), ["library-not-found"])

    def test_a_damaged_library(self):
        self.provider.write_text("not a library" * 100)
        self.assertEqual(self.errors(), ["bad-file"])

    def test_a_missing_symbol(self):
        build(self.provider, "other")
        self.assertEqual(self.errors(), ["undefined-symbol"])
