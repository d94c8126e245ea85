"""Who owns a file, and how to find the package of an absent one."""

import random
import sqlite3

import pytest
from workshop import calls, defines, needs

PROVIDER = "usr/lib/libkit.so"

RECORDS = {
    "dpkg": {
        "var/lib/dpkg/info/libkit1:amd64.list": "/.\n/lib/libkit.so\n",
        "var/lib/dpkg/info/decoy.list": "/lib/libkit.so.9\n/other/lib/libkit.so\n",
        "var/lib/dpkg/status": "Package: decoy\nVersion: 9\n\nPackage: libkit1\nArchitecture: amd64\nVersion: 1.2\n",
    },
    "apk": {
        "usr/lib/apk/db/installed": "P:decoy\nV:9\nF:lib2\nR:libkit.so\n\nP:libkit1\nV:1.2\nF:usr/lib\nR:libkit.so\n"
    },
    "conda": {
        "usr/conda-meta/libkit1-1.2-h0_0.json": '{"files": ["lib/libkit.so"]}',
        "usr/conda-meta/decoy-9-0.json": '{"files": ["lib/libkit.so.9"]}',
    },
    "pip": {
        "usr/libkit1-1.2.dist-info/RECORD": "x.py,,\r\nlib/libkit.so,sha256=0,1\r\n",
        "usr/decoy-9.dist-info/RECORD": "a/lib/libkit.so,,\n",
    },
}


@pytest.mark.parametrize("manager", RECORDS)
def test_the_owner_is_named_inside_a_root(shop, manager):
    root = shop.make_root()
    shop.move("root/lib", "root/usr/lib")
    shop.link("root/lib", "usr/lib")
    shop.library(f"root/{PROVIDER}", defines("kit_open"))
    shop.library("root/srv/ext.so", calls("run", "kit_open"))
    for path, text in RECORDS[manager].items():
        shop.write(f"root/{path}", text)
    finding = shop.check("/srv/ext.so", "--root", root).has_only("undefined-symbol/missing-link")
    assert (finding.get("package"), finding["related"][0]["package"]) == (
        None,
        {"manager": manager, "name": "libkit1", "version": "1.2"},
    )
    assert f"{manager} package libkit1 1.2" in shop.doctor("/srv/ext.so", "--root", root).stdout


@pytest.mark.parametrize("name", ["kit", "@scope/kit"])
def test_npm_owns_a_packages_folder(shop, name):
    for folder, version in ((name, "1.2"), (f"{name}/node_modules/inner", "3")):
        shop.write(f"node_modules/{folder}/package.json", f'\ufeff{{"version": "{version}", "dependencies": 7}}')
        shop.library(f"node_modules/{folder}/build/addon.node", "void napi_register_module_v1(void) {}")
    assert [list(target["package"].values()) for target in shop.sweep("node_modules").values()] == [
        ["npm", name, "1.2"],
        ["npm", "inner", "3"],
    ]


def test_an_r_package_belongs_to_conda_if_conda_installed_it(shop):
    for name in ("bought", "built"):
        shop.write(f"env/lib/R/library/{name}/DESCRIPTION", f"Package: {name}\nVersion: 1.2\n")
        shop.write(f"env/lib/R/library/{name}/Meta/package.rds", "")
        shop.library(f"env/lib/R/library/{name}/libs/{name}.so", "")
    shop.write("env/conda-meta/r-bought-1.2-h0_0.json", '{"files": ["lib/R/library/bought/libs/bought.so"]}')
    assert [list(target["package"].values()) for target in shop.sweep("env").values()] == [
        ["conda", "r-bought", "1.2"],
        ["r", "built", "1.2"],
    ]


@pytest.fixture
def rpm_database(shop):
    """In a root where the real rpm has installed a program, and its plugin from another package."""
    needs("rpm", "rpmbuild")
    root = shop.make_root()
    shop.host("web/usr/bin/web", "web_log")
    shop.library("geo/usr/lib/web/geo.so", calls("geo", "web_log"))
    for name, relation in (("web", "Provides: web-abi"), ("geo", "Requires: web-abi")):
        header = f"Name: {name}\nVersion: 1\nRelease: 2\nSummary: p\nLicense: MIT\nAutoReqProv: no\n{relation}\n"
        spec = f"{header}%description\n%install\ncp -a '{shop / name}/.' '%buildroot'\n%files\n/usr/*/*\n"
        macros = {"_topdir": shop / "rpm", "_dbpath": shop / "rpm/db", "__os_install_post": ":"}
        shop.must("rpmbuild", "-bb", shop.write("p.spec", spec), *(f"--define={k} {v}" for k, v in macros.items()))
    shop.must("rpm", "--root", root, "--dbpath", "/var/lib/rpm", "--install", *(shop / "rpm/RPMS").rglob("*.rpm"))
    return root / "var/lib/rpm/rpmdb.sqlite"


def test_rpms_database_is_read_and_left_alone(shop, rpm_database):
    before = {path: path.read_bytes() for path in rpm_database.parent.iterdir()}
    assert shop.check("/usr/lib/web/geo.so", "--root", "root").is_healthy()["host"] == "/usr/bin/web"
    package = shop.sweep("/usr/bin", "--root", "root")["/usr/bin/web"]["package"]
    assert package == {"manager": "rpm", "name": "web", "version": "1-2"}
    assert before == {path: path.read_bytes() for path in rpm_database.parent.iterdir()}


def test_a_damaged_rpm_database_only_tells_less(shop, rpm_database):
    whole, chance = rpm_database.read_bytes(), random.Random(0)
    start = whole.index(b"web-abi")
    for number in range(20):
        damaged = bytearray(whole[: 5000 * number] if number < 5 else whole)
        for _ in range(30 * (number >= 5)):
            damaged[chance.randrange(max(start - 2000, 0), start + 500)] = chance.randrange(256)
        rpm_database.write_bytes(damaged)
        shop.sweep("/usr", "--root", "root")["/usr/lib/web/geo.so"].is_healthy()

    shop.remove(rpm_database.parent)
    with sqlite3.connect(shop.place(rpm_database)) as endless:
        endless.execute(
            "CREATE VIEW Packages AS WITH RECURSIVE n(blob) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n"
        )
    assert "package" not in shop.sweep("/usr/bin", "--root", "root")["/usr/bin/web"]


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ('ID=pop\nID_LIKE="ubuntu debian"', "apt-file search /libcublas.so.9"),
        ('ID="rocky"\nID_LIKE="rhel"', "dnf provides '*/libcublas.so.9'"),
        ("ID=alpine", "apk search so:libcublas.so.9"),
        ("ID=homemade", None),
    ],
)
def test_the_command_that_finds_a_package(shop, release, command):
    root = shop.make_root()
    shop.write("root/etc/os-release", release)
    shop.program("root/app", calls("main", "f"), shop.library("libcublas.so.9", defines("f")))
    finding = shop.starts("/app", root=root).has_only("library-not-found/absent", says="CUDA toolkit")
    assert finding["fixes"][0].get("command") == command
