import pytest

pytest.register_assert_rewrite("reports", "workshop", "graphs")

from workshop import FIXTURES, Workshop  # noqa: E402


@pytest.fixture(scope="session")
def opener(tmp_path_factory):
    """A glibc program that opens its arguments."""
    tools = Workshop(tmp_path_factory.mktemp("tools"), None)
    return tools.program("opener", (FIXTURES / "opener.c").read_text(), "-Wl,--as-needed", "-ldl")


@pytest.fixture
def shop(tmp_path, opener):
    return Workshop(tmp_path, opener)
