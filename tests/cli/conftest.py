import shutil
import tempfile

import pytest

pytest.register_assert_rewrite(
    "cuda", "reports", "workshop", "graphs", "installing", "snapshots", "watching", "wine", "witnesses"
)

import snapshots  # noqa: E402
from workshop import CUDA, OPENER, Workshop, needs  # noqa: E402


@pytest.fixture(scope="session")
def opener(tmp_path_factory):
    """A glibc program that opens its arguments."""
    tools = Workshop(tmp_path_factory.mktemp("tools"), None)
    return tools.program("opener", OPENER, "-Wl,--as-needed", "-ldl")


@pytest.fixture
def shop(request, tmp_path, opener):
    if not request.node.get_closest_marker("pinned"):
        yield Workshop(tmp_path, opener)
        return
    # Where lines break depends on the length of the path.
    request.node.shop = Workshop(tempfile.mkdtemp(prefix="pin-", dir="/tmp"), opener)
    request.node.shop.texts = []
    yield request.node.shop
    shutil.rmtree(request.node.shop.dir)


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item):
    if (mark := item.get_closest_marker("pinned")) and mark.kwargs.get("snapshot", True):
        snapshots.compare(item, snapshots.scrub("\n".join(item.shop.texts), item.shop.dir))


@pytest.fixture(scope="session")
def underlinked_nccl(tmp_path_factory):
    """Built by the real nvcc, and linked without libcudart."""
    needs(CUDA / "bin/nvcc", installable=False)
    tools = Workshop(tmp_path_factory.mktemp("nccl"), None)
    tools.write(
        "reduce.cu", '__global__ void zero(int *p) { *p = 0; }\nextern "C" void ncclZero(int *p) { zero<<<1, 1>>>(p); }'
    )
    tools.must(CUDA / "bin/nvcc", "-Xcompiler", "-fPIC", "-c", "reduce.cu")
    return tools.library("lib/libnccl.so", "", "reduce.o", cc="g++")
