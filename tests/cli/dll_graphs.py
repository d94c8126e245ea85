"""Seeded graphs of DLLs, with copies of one name in several folders."""

import random

import pe
import wine

HOSTS = {"java.exe": "0", "node.exe": "0x8", "python.exe": "0x1100"}
FOLDERS = ["host", "module", "first", "second", "nowhere"]
PATH = ["first", "second"]


def write_graph(shop, seed):
    """Returns the host, which opens module/top.dll."""
    chance = random.Random(seed)
    names = [f"part{number}" for number in range(chance.randint(1, 4))]

    def imports_among(choices, least=0):
        chosen = chance.sample(choices, chance.randint(min(least, len(choices)), min(2, len(choices))))
        spell = [str.lower, str.upper, str.title]
        return {chance.choice(spell)(f"{name}.dll"): [chance.choice(["f", "f", "g", 1])] for name in chosen}

    def content(later):
        if chance.random() < 0.03:
            return b"not a DLL" * 20
        exports = {"f": f"{chance.choice(later)}.f" if later and chance.random() < 0.2 else None}
        if chance.random() < 0.85:
            exports["g"] = None
        return pe.build(exports, imports_among(later), machine="x86" if chance.random() < 0.08 else "x64")

    for position, name in enumerate(names):
        for folder in chance.sample(FOLDERS, chance.randint(2, 4)):
            shop.write(f"{folder}/{chance.choice([str.lower, str.upper])(name)}.dll", content(names[position + 1 :]))
    shop.write("module/top.dll", pe.build(["top"], imports_among(names, least=1)))
    shop.write("host/python312.dll", pe.build(["Py_Main"]))
    return shop.copy(wine.prepare(), f"host/{chance.choice(list(HOSTS))}")
