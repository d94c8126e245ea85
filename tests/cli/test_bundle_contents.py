"""A bundle that is called checked runs, also when its program loads more than it links to."""

import json

from workshop import MAIN, defines, needs, runpath

NOTE = r"""
#define TEXT "[{\"soname\":[\"libv.so.1\"],\"priority\":\"required\"}]"
__attribute__((section(".note.dlopen"), aligned(4), used)) static const struct {
    unsigned name_size, text_size, type; char name[4], text[(sizeof TEXT + 3) / 4 * 4];
} note = {4, sizeof TEXT, 0x407c0c0a, "FDO", TEXT};
"""


def opens(name):
    return f'#include <dlfcn.h>\nint main(void) {{ return !dlopen("{name}", RTLD_NOW); }}'


def bundle(shop, *words):
    done = shop.doctor("bundle", *words, "-o", "out")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_library_that_a_note_requires_is_copied(shop):
    shop.library("lib/libv.so.1", defines("v"))
    app = shop.program("app", NOTE + opens("libv.so.1"), runpath(shop / "lib"))
    assert "libv.so.1" in shop.doctor("requires", app).stdout
    bundle(shop, app)
    shop.remove("lib")
    shop.must("out/bin/app")


def test_a_plugin_keeps_the_name_that_it_is_opened_by(shop):
    app = shop.program("kit/bin/app", opens("plug.so"), runpath("$ORIGIN/../lib/plug"))
    shop.library("kit/lib/plug/plug.so.1.0", defines("v"), soname="plug.so.1")
    shop.link("kit/lib/plug/plug.so", "plug.so.1.0")
    bundle(shop, app, "kit/lib/plug/plug.so")
    shop.remove("kit")
    shop.must("out/bin/app")


def test_a_standalone_root_has_what_glibc_opens_and_what_the_run_started(shop):
    needs("chroot")
    shop.needs_right_to("chroot", "/", "true")
    source = f"""#include <pthread.h>
        #include <unistd.h>
        void *end(void *result) {{ pthread_exit(result); }}
        int main(void) {{
            pthread_t thread;
            pthread_create(&thread, 0, end, 0);
            return pthread_join(thread, 0) || execl("{shop.program("helper")}", "helper", NULL);
        }}"""
    app = shop.program("app", source, "-pthread")
    shop.doctor("run", "--report", "report.json", "--", app)
    bundle(shop, "--report", "report.json", "--standalone")
    shop.must("chroot", "out", app)
    assert "none fits" not in shop.doctor("requires", "out").stdout


def test_a_bundle_states_its_requirements_and_keeps_to_a_policy(shop):
    library = shop.library("lib/libv.so", "int arc4random(void); int v(void) { return arc4random(); }")
    app = shop.program("app", MAIN, library, runpath(shop / "lib"))
    assert "2.36" in bundle(shop, app)
    assert "2.36" in json.dumps(json.loads(bundle(shop, app, "--json"))["requires"])
    shop.remove("out")
    refused = shop.doctor("bundle", app, "-o", "out", "--policy", "rhel-9")
    assert (refused.returncode, (shop / "out").exists()) == (1, False)
    bundle(shop, app, "--exclude", "libv.so")
    assert not (shop / "out/lib/libv.so").exists()
