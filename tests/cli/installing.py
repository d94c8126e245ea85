"""Writes the records that package managers keep of what they install."""

import base64
import hashlib
import json
from pathlib import Path

from workshop import calls, needs


def files_below(shop, top, *folders):
    paths = (path for folder in folders for path in [shop / top / folder, *(shop / top / folder).rglob("*")])
    return [str(path.relative_to(shop / top)) for path in paths if path.is_file()]


def venv(shop):
    """Returns its site-packages."""
    needs("/usr/bin/python3")
    shop.must("/usr/bin/python3", "-m", "venv", "--without-pip", "venv")
    site = next(shop.dir.glob("venv/lib/python3*/site-packages"))
    (site / "pip").mkdir()
    return site.relative_to(shop.dir)


def conda_prefix(shop, prefix="env", client="conda"):
    """With this machine's Python in it. Returns its site-packages."""
    needs("/usr/bin/python3")
    python = Path("/usr/bin/python3").resolve()
    shop.copy(python, f"{prefix}/bin/{python.name}")
    shop.link(f"{prefix}/bin/python", python.name)
    shop.write(f"{prefix}/conda-meta/history", f"# cmd: {client} create\n")
    shop.write(f"{prefix}/lib/{python.name}/site-packages/pip/__main__.py", "")
    return f"{prefix}/lib/{python.name}/site-packages"


def extension(shop, path, *flags, uses=()):
    """A module that Python can import, and that calls these functions."""
    start = f"PyInit_{Path(path).name.split('.')[0]}"
    source = f"""static long definition[13] = {{1, 0, 0, 0, 0, (long)"module"}};
        void *PyModule_Create2(void *, int);
        void *{start}(void) {{ return PyModule_Create2(definition, 3); }}"""
    return shop.library(path, source + (calls("work", *uses) if uses else ""), *flags, soname="")


def record_of(path):
    digest = base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest()).decode().rstrip("=")
    return f"sha256={digest},{path.stat().st_size}"


def pip_install(shop, site, name, *folders, requires=(), installer="pip", version="1.0"):
    records = f"{site}/{name}-{version}.dist-info"
    paths = files_below(shop, site, *folders or [name])
    shop.write(f"{records}/RECORD", "".join(f"{path},{record_of(shop / site / path)}\r\n" for path in paths))
    shop.write(f"{records}/METADATA", f"Name: {name}\n" + "".join(f"Requires-Dist: {each}\n" for each in requires))
    if installer:
        shop.write(f"{records}/INSTALLER", installer + "\n")


def conda_install(shop, name, *paths, requires=(), version="1.0", prefix="env"):
    record = {"channel": "conda-forge", "depends": ["__glibc >=2.17", *requires]}
    record |= {"files": files_below(shop, prefix, *paths), "name": name}
    shop.write(f"{prefix}/conda-meta/{name}-{version}-h0_0.json", json.dumps(record))


def dpkg_install(shop, name, *paths, **fields):
    """Into root/."""
    shop.write(f"root/var/lib/dpkg/info/{name}.list", "".join(f"/{p}\n" for p in files_below(shop, "root", *paths)))
    with open(shop / "root/var/lib/dpkg/status", "a") as status:
        entry = {"Package": name, "Status": "install ok installed", "Version": "1.0", **fields}
        status.write("".join(f"{key}: {value}\n" for key, value in entry.items()) + "\n")


def dpkg_checksums(shop, name):
    paths = (shop / f"root/var/lib/dpkg/info/{name}.list").read_text().replace("\n/", "\n").lstrip("/").split()
    shop.write(f"root/var/lib/dpkg/info/{name}.md5sums", shop.must("md5sum", *paths, cwd=shop / "root"))


def npm_install(shop, name, modules="node_modules", **manifest):
    shop.write(f"{modules}/{name}/package.json", json.dumps({"name": name, "version": "1.0.0", **manifest}))
    return f"{modules}/{name}"


def addon(shop, path, *flags, **options):
    return shop.library(
        path, "void *napi_register_module_v1(void *env, void *exports) { return exports; }", *flags, **options
    )
