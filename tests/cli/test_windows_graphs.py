"""The model of Windows's loader, against Wine on seeded graphs."""

import os

import pytest
import wine
from dll_graphs import HOSTS, PATH, write_graph
from workshop import seeds


@pytest.mark.parametrize("seed", seeds(12))
def test_the_verdict_and_the_files_agree_with_wine(shop, seed):
    host = write_graph(shop, seed)
    real = wine.loaded_files(shop, host, HOSTS[host.name], wine.spelled(shop / "module/top.dll"), path=PATH)
    target = shop.check(
        "module/top.dll", "--host", host, "--env", "PATH=" + ";".join(str(shop / each) for each in PATH)
    )
    assert (target["verdict"] == "loads") == (real is not None), target["findings"]
    if real is not None:
        assert {os.path.normpath(each["path"]).lower() for each in target["objects"]} == real - {str(host).lower()}
