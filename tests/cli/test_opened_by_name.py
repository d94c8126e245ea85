"""Libraries that a file says it opens, or is known to."""

import json

import pytest
from workshop import MAIN, ORIGIN


def note(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return f"""__attribute__((section(".note.dlopen"), aligned(4), used)) static const struct {{
        unsigned owner_size, size, type; char owner[4], text[{(len(text) + 4) // 4 * 4}];
    }} note = {{4, {len(text) + 1}, 0x407c0c0a, "FDO", {json.dumps(text)}}};"""


def opened_by(target):
    return {each["name"]: bool(each["path"]) for each in target["objects"][0]["opens"]}


def test_what_may_be_missing_is_only_listed(shop):
    shop.library("libzip.so.1", "")
    entries = [{"soname": ["libzip.so.2", "libzip.so.1"]}, {"soname": ["libqr.so.4"], "priority": "suggested"}]
    shop.program("app", MAIN + note(entries), ORIGIN)
    assert opened_by(shop.starts("./app").is_healthy()) == {"libzip.so.1": True, "libqr.so.4": False}
    assert shop.doctor("./app").stdout.splitlines()[1:] == [
        "  At run time it opens libzip.so.1.",
        "  At run time it may open libqr.so.4, which was not found.",
    ]
    assert shop.doctor("tree", "./app").stdout.count("[opened by name]") == 2


@pytest.mark.pinned
def test_a_required_one_is_an_error(shop):
    shop.library("libcore.so", note([{"soname": ["libzip9.so.1"], "priority": "required"}]), ORIGIN)
    shop.library("parts/libzip9.so.1", "")
    shop.check("libcore.so").has_only("library-not-found/off-path", file="libcore.so", says=".note.dlopen")
    shop.move("parts/libzip9.so.1", "libzip9.so.1")
    shop.check("libcore.so").is_healthy()


@pytest.mark.parametrize("text", ["", "[", "{}", '[1, {"soname": 2}, {"soname": [3], "priority": 4}]', "[" * 3000])
def test_a_damaged_note_is_passed_over(shop, text):
    shop.program("app", MAIN + note(text))
    assert "opens" not in shop.starts("./app").is_healthy()["objects"][0]


def test_the_parts_of_cudnn(shop):
    shop.make_root()
    shop.library("root/cudnn/libcudnn.so.9", "", ORIGIN)
    check = ("/cudnn/libcudnn.so.9", "--root", "root")
    assert shop.check(*check).findings[0]["library"] == "libcudnn_graph.so.9"
    shop.library("root/cudnn/libcudnn_graph.so.9", "")
    opened = opened_by(shop.check(*check).is_healthy())
    assert (opened["libcudnn_graph.so.9"], opened["libcudnn_cnn.so.9"]) == (True, False)


def test_the_builtins_of_nvrtc_are_of_its_own_release(shop):
    shop.make_root()
    shop.library("root/lib/libnvrtc.so.12", 'char *part = "libnvrtc-builtins.so.12.4";')
    shop.library("root/usr/lib/libnvrtc-builtins.so.12.1", "")
    assert shop.check("/lib/libnvrtc.so.12", "--root", "root").findings[0]["library"] == "libnvrtc-builtins.so.12.4"
    shop.library("root/usr/lib/libnvrtc-builtins.so.12.4", "")
    shop.check("/lib/libnvrtc.so.12", "--root", "root").is_healthy()
