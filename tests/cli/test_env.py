"""`env`: the variables that libraries know."""

import pytest
from workshop import MAIN, ORIGIN


def values_in(target):
    return {variable["name"]: variable["value"] for variable in target["variables"]}


@pytest.fixture
def app(shop):
    nccl = shop.library(
        "libnccl.so.2", 'char *names[] = {"NCCL_DEBUG", "NCCL_PROTO", "NCCL_WIN_ON", "NCCL_%s", "NCCL_ is"};'
    )
    shop.program("app", MAIN + 'char *own = "NCCL_GIN_ON";', nccl, ORIGIN)
    return "./app"


def test_names_and_values(shop, app):
    target = shop.report("env", app, env={"NCCL_DEBUG": "INFO", "NCCL_ROOT": "/opt", "NCCL_GIN_ON": "1"}).is_healthy()
    assert values_in(target) == {"NCCL_DEBUG": "INFO", "NCCL_PROTO": None, "NCCL_WIN_ON": None}
    assert "restart" in shop.doctor("env", app).stdout


@pytest.mark.parametrize(
    "name",
    [pytest.param("NCCL_DEBG", marks=pytest.mark.pinned), "NCCL_DEBGU", "NCLL_DEBUG", "NCCL_DEBUGG", "nccl_debug"],
)
def test_a_typo_is_a_warning(shop, app, name):
    target = shop.report("env", app, env={name: "INFO"})
    target.has_only("unknown-variable/misspelled", says=[name, "export NCCL_DEBUG=INFO"])
    assert target.status == 0


def test_a_name_that_is_only_displayed(shop):
    source = """char *lines[] = {"  [host] OMP_NUM_THREADS = '%lu'", "see OMP_MANUAL", "X_OMP_PART = '1'"};"""
    assert values_in(shop.report("env", shop.library("libgomp.so.1", source))) == {"OMP_NUM_THREADS": None}


def test_the_real_libgomp(shop):
    shop.program("app", MAIN, "-lgomp")
    target = shop.report("env", "./app", env={"KMP_STACKSIZE": "1M", "OMP_NUM_THREDS": "2"})
    target.has_only("unknown-variable/misspelled", says="OMP_NUM_THREADS")
    assert {"OMP_STACKSIZE", "GOMP_CPU_AFFINITY"} <= set(values_in(target))


def test_the_real_libnccl(shop):
    if "libnccl.so.2" not in shop.must("ldconfig", "-p"):
        pytest.skip("needs libnccl")
    target = shop.report("env", "libnccl.so.2", env={"NCCL_DEBG": "INFO"})
    target.has_only("unknown-variable/misspelled", says="NCCL_DEBUG")
    assert "NCCL_DEBUG" in values_in(target)


def test_nccls_files_in_its_order(shop, app):
    shop.make_root()
    shop.write("root/etc/nccl.conf", "NCCL_DEBUG=WARN\nNCCL_PROTO=LL\n\n# NCCL_WIN_ON=1\n")
    shop.write("root/home/.nccl.conf", "NCCL_DEBUG=INFO\n")
    shop.write("root/job.conf", "NCCL_PROTO=Simple\n")
    shop.copy("libnccl.so.2", "root/libnccl.so.2")

    def values(**env):
        target = shop.report("env", "/libnccl.so.2", "--root", "root", env={"HOME": "/home", **env}).is_healthy()
        return list(values_in(target).values())

    assert values() == ["INFO", "LL", None]
    assert values(NCCL_CONF_FILE="/job.conf") == ["WARN", "Simple", None]
    assert values(NCCL_DEBUG="TRACE") == ["TRACE", "LL", None]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"NCCL_DEBG=INFO\n", "NCCL_DEBUG"),
        (b"NCCL_DEBUG=INFO\r\n", "CRLF"),
        (b"\xef\xbb\xbfNCCL_DEBUG=INFO\n", "BOM"),
        ("NCCL_DEBUG=INFO\n".encode("utf-16"), "UTF-16"),
        (b"export NCCL_DEBUG=INFO\n", "export"),
        (b"NCCL_DEBUG = INFO\n", "spaces"),
    ],
)
def test_a_slip_in_nccls_file(shop, app, content, says):
    shop.write("home/.nccl.conf", content)
    shop.report("env", app).has_only("unknown-variable/misspelled", file=".nccl.conf", says=says)
