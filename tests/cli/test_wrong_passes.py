"""No limit, shortcut or kind of input turns a failure into a pass."""

import json
import os
import random

import pytest
from installing import conda_install
from packing import image_of, tar_of
from workshop import GLIBC_LOADER, MAIN, ORIGIN, calls, defines, runpath, seeds

SEEDS = seeds(6)


def test_a_new_error_is_seen_after_200_accepted_ones(shop):
    stub = shop.library("stub", "int v;", soname="")
    names = [shop.copy(stub, f"gone/libn{number}.so").name for number in range(201)]
    old, new = (shop.program(f"app{n}", MAIN, "-Lgone", *(f"-l:{name}" for name in names[:n])) for n in (200, 201))
    shop.remove("gone")
    shop.copy(old, "tree/app")
    shop.doctor("check", "tree", "--write-baseline", "known")
    assert shop.doctor("check", "tree", "--baseline", "known").returncode == 0
    shop.copy(new, "tree/app")
    done = shop.doctor("check", "tree", "--baseline", "known")
    assert (done.returncode, "libn200.so" in done.stdout) == (1, True)


def test_a_hard_link_in_another_folder_has_its_own_origin(shop):
    library = shop.library("tree/a/lib/libv.so", defines("v"))
    app = shop.program("tree/a/bin/app", calls("main", "v"), library, runpath("$ORIGIN/../lib"))
    os.link(app, shop.place("tree/b/bin/app"))
    targets = shop.sweep("tree")
    assert [targets[f"tree/{folder}/bin/app"]["verdict"] for folder in "ab"] == ["loads", "fails"]


def test_a_name_that_was_edited_in_place_is_not_found(shop):
    library = shop.library("libv.so", defines("old_name") + calls("api", "old_name"))
    app = shop.program("app", calls("main", "api"), library, ORIGIN)
    library.write_bytes(library.read_bytes().replace(b"old_name", b"new_name"))
    assert shop.starts(app)["verdict"] == "fails"


def test_a_baseline_still_matches_when_the_cause_becomes_known(shop):
    base = shop.library("env/lib/libv.so", defines("v"))
    shop.library("env/lib/libu.so", calls("u", "v"), base, ORIGIN)
    shop.library(base, defines("w"))
    conda_install(shop, "u", "lib/libu.so")
    conda_install(shop, "v", "lib/libv.so")
    shop.doctor("check", "env", "--write-baseline", "known")
    sizes = {"paths": [{"_path": "lib/libv.so", "size_in_bytes": 1}]}
    shop.write("env/conda-meta/v-1.0-h0_0.json", json.dumps({"files": ["lib/libv.so"], "paths_data": sizes}))
    assert shop.sweep("env")["env/lib/libu.so"].findings[0]["code"] == "package-damaged"
    assert shop.doctor("check", "env", "--baseline", "known").returncode == 0


def test_an_unreadable_image_layer_is_an_error(shop):
    layers = {"0/layer.tar": tar_of({"usr/bin/.keep": b""}), "1/layer.tar": b"\x1f\x8b" + b"damaged" * 200}
    image = shop.write("image.tar", tar_of({**layers, "manifest.json": json.dumps([{"Layers": [*layers]}]).encode()}))
    done = shop.doctor("check", "/usr/bin", "--root", image)
    assert (done.returncode, "layer" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "flags"),
    [
        ("int v = 1;", "__thread int v = 1;", ["-shared"]),
        (defines("v"), "int v = 1;", ["-shared"]),
        (defines("api", "main"), MAIN, ["-rdynamic"]),
    ],
)
def test_a_release_that_changes_what_a_symbol_is_breaks(shop, old, new, flags):
    name = "part.so" if "-shared" in flags else "host"
    shop.program(f"old/{name}", old, *flags)
    shop.program(f"new/{name}", new, *flags)
    assert shop.doctor("diff", "old", "new").returncode == 1


@pytest.mark.parametrize("lost", ["b/_fast.so", "libv.so.1"])
def test_a_release_that_loses_a_namesake_or_a_link_breaks(shop, lost):
    for folder in "ab":
        shop.library(f"old/{folder}/_fast.so", defines("f"), soname="")
    shop.library("old/libv.so.1.2", defines("v"), soname="libv.so.1")
    shop.link("old/libv.so.1", "libv.so.1.2")
    shop.must("cp", "-a", "old", "new")
    assert shop.doctor("diff", "old", "new").returncode == 0
    shop.remove(f"new/{lost}")
    assert shop.doctor("diff", "old", "new").returncode == 1


def test_a_link_time_stub_does_not_meet_a_requirement(shop):
    library = shop.library("system/libv.so.1", defines("v"))
    shop.program("tree/bin/app", calls("main", "v"), library)
    shop.copy(library, "tree/lib/stubs/libv.so")
    assert "libv.so.1" in shop.doctor("requires", "tree").stdout


def test_packed_relocations_need_a_newer_glibc(shop):
    shop.library("tree/libr.so", "static int a; int *p[] = {&a, &a, &a};", "-Wl,-z,pack-relative-relocs", "-nostdlib")
    assert shop.doctor("check", "tree", "--policy", "rhel-8").returncode == 1


def grow_tree(shop, draw):
    """Programs, libraries, long wrapper scripts and long package records, with some of them damaged."""
    for path in (GLIBC_LOADER, "/lib/x86_64-linux-gnu/libc.so.6", "/bin/sh"):
        shop.copy(path, f"root{path}")
    top = "root/opt/kit"
    libraries = []
    for number in range(4):
        uses = draw.sample(range(number), draw.randint(0, number))
        source = calls(f"f{number}", *(f"f{each}" for each in uses)) if uses else defines(f"f{number}")
        libraries.append(shop.library(f"{top}/lib/libkit{number}.so", source, *(libraries[n] for n in uses), ORIGIN))
    for number in range(3):
        used = draw.randrange(4)
        path = [runpath("$ORIGIN/../lib")] * (draw.random() < 0.6)
        shop.program(f"{top}/libexec/app{number}", calls("main", f"f{used}"), libraries[used], *path)
        setting = f'export LD_LIBRARY_PATH="$here/../{draw.choice(["lib", "lib", "lib64"])}"'
        lines = [
            "#!/bin/sh",
            "# licence\n" * 80,
            "here=${0%/*}",
            setting,
            f'exec "$here/../libexec/app{number}"',
        ]
        shop.write(f"{top}/bin/app{number}", "\n".join(lines), 0o755)
    for number in range(40):
        shop.write(f"{top}/doc/a-long-name-that-fills-the-record-{number}.txt", "")
    conda_install(shop, "kit", "doc", "lib", "libexec", prefix=top)
    for library in draw.sample(libraries, draw.randint(0, 2)):
        damage = draw.choice(["delete", "cut", "replace"])
        if damage == "delete":
            library.unlink()
        elif damage == "cut":
            library.write_bytes(library.read_bytes()[:3000])
        else:
            shop.library(library, defines("other"))


def outcome(shop, *words):
    targets = shop.sweep(*words).items()
    return {path.partition("opt/kit/")[2]: (target["verdict"], sorted(target.kinds)) for path, target in targets}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tree_has_the_same_findings_as_a_folder_a_root_and_an_image(shop, seed):
    grow_tree(shop, random.Random(seed))
    files = {str(p.relative_to(shop / "root")): p.read_bytes() for p in (shop / "root").rglob("*") if p.is_file()}
    image = shop.write("image.tar", image_of("oci", [files]))
    as_folder = outcome(shop, "root/opt/kit", "--jobs", "1")
    assert len(as_folder) >= 5
    assert outcome(shop, "/opt/kit", "--root", "root") == as_folder
    assert outcome(shop, "/opt/kit", "--root", image) == as_folder
    for wrapper in (f"/opt/kit/bin/app{number}" for number in range(3)):
        assert outcome(shop, wrapper, "--root", image) == outcome(shop, f"root{wrapper}")
    for jobs in ("2", "7"):
        assert outcome(shop, "root/opt/kit", "--jobs", jobs) == as_folder
