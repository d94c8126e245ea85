"""One cause, one paragraph. JSON keeps a finding for each library."""

import re

import pytest
from installing import conda_install
from workshop import MAIN, calls, defines, runpath


def paragraphs(shop, *words):
    return re.findall(r"^(?:error|warning): .*\[(.*)\]$", shop.doctor("check", *words).stdout, re.MULTILINE)


def parts(shop, folder, count):
    return [shop.library(f"{folder}/lib{folder[-3:]}{number}.so", "") for number in range(count)]


@pytest.mark.pinned
def test_the_libraries_of_one_directory(shop):
    shop.program("app", MAIN, *parts(shop, "sdk", 5))
    assert [each["shared_cause"] for each in shop.starts("./app").findings] == [str(shop / "sdk")] * 5
    assert len(paragraphs(shop, "./app")) == shop.doctor("tree", "./app").stdout.count("error: ") == 1


def test_two_directories_and_an_absent_library_are_three_causes(shop):
    shop.program("app", MAIN, *parts(shop, "sdk", 2), *parts(shop, "kit", 2), *parts(shop, "old", 1))
    shop.remove("old")
    assert paragraphs(shop, "./app") == ["library-not-found: off-path"] * 2 + ["library-not-found: absent"]


@pytest.mark.parametrize(("left", "count"), [(0, 1), (1, 2)])
def test_a_file_that_was_moved_away_from_its_libraries(shop, left, count):
    libraries = parts(shop, "top/lib", 3)
    shop.starts(shop.program("top/bin/app", MAIN, *libraries, runpath("$ORIGIN/../lib"))).is_healthy()
    for library in libraries[left:]:
        library.unlink()
    assert len(paragraphs(shop, "top/bin/app")) == count
    text = shop.doctor("top/bin/app").stdout
    assert all(library.name in text for library in libraries[left:])
    assert ("moved" in " ".join(text.split()).replace(str(shop.dir), "")) == (left == 0)


def test_a_tree_is_grouped_by_cause_and_package(shop):
    healthy = shop.library("libhealthy.so", "")
    for number in range(20):
        shop.copy(healthy, f"env/lib/libhealthy{number}.so")
    for package in ("a", "b"):
        for number in range(3):
            shop.library(f"env/{package}/lib/lib{number}.so", calls("use", f"nowhere_{number}"))
        conda_install(shop, package, package)
    shop.program("env/z/app", MAIN, *parts(shop, "old", 1))
    shop.remove("old")
    conda_install(shop, "base", "lib")
    assert paragraphs(shop, "env") == ["library-not-found: absent"] + ["undefined-symbol: unknown"] * 2
    text = shop.doctor("check", "env").stdout
    assert "nowhere_1 and nowhere_2, for the same reason" in text
    assert "ok: 20 load, from 1 package." in text and "3 errors in 27 targets." in text


def test_one_conflict_in_many_programs(shop):
    runtimes = [shop.library(f"top/lib{name}.so.1", defines("GOMP_parallel")) for name in ("gomp", "omp")]
    for name in "abc":
        shop.program(f"top/{name}", calls("main", "GOMP_parallel"), *runtimes, runpath("$ORIGIN"))
    assert paragraphs(shop, "top") == ["runtime-conflict: openmp"]
