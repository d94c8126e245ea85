"""Makes archives and packages."""

import hashlib
import io
import json
import tarfile
import zipfile

from reports import Target, parse_report
from workshop import needs


def tar_of(files, compression=""):
    """A string stands for a symlink."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def image_of(form, layers):
    if form == "docker":
        named = {f"{number}/layer.tar": tar_of(layer) for number, layer in enumerate(layers)}
        return tar_of({**named, "manifest.json": json.dumps([{"Layers": list(named)}]).encode()})
    blobs = {}

    def add(data):
        blobs[f"blobs/sha256/{hashlib.sha256(data).hexdigest()}"] = data
        return {"digest": f"sha256:{hashlib.sha256(data).hexdigest()}"}

    manifest = add(json.dumps({"layers": [add(tar_of(layer, "gz")) for layer in layers]}).encode())
    return tar_of({**blobs, "oci-layout": b"{}", "index.json": json.dumps({"manifests": [manifest]}).encode()})


def deb_of(files, control=""):
    records = tar_of({"./control": control.encode()} if control else {}, "gz")
    members = {"debian-binary": b"2.0\n", "control.tar.gz": records, "data.tar.xz": tar_of(files, "xz")}
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)
        for name, data in members.items()
    )


def rpm_of(shop, tree, payload, requires="AutoReqProv: no"):
    needs("rpmbuild")
    header = f"Name: p\nVersion: 1\nRelease: 1\nSummary: p\nLicense: MIT\n{requires}\n%description\n"
    spec = shop.write("p.spec", f"{header}%install\ncp -a '{tree}/.' '%buildroot'\n%files\n/usr/*/*\n")
    macros = {"_topdir": shop / "rpm", "_dbpath": shop / "rpm/db", "_binary_payload": payload, "__os_install_post": ":"}
    shop.must("rpmbuild", "-bb", spec, *(f"--define={name} {value}" for name, value in macros.items()))
    return next((shop / "rpm/RPMS").rglob("*.rpm"))


def targets_in(shop, *words, **options):
    return [
        Target(target) for target in parse_report(shop.doctor("check", *words, "--json", **options).stdout)["targets"]
    ]
