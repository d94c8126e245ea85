#pragma once

namespace libdoctor {
// What --help prints below the options.

constexpr const char* main_description = R"(Says why a shared library or program will not load, and how to fix it.

Start with one of these:
  libdoctor                          Check this machine: loader variables, Python, Node.js and the GPU
  libdoctor FILE|PACKAGE|MESSAGE     Check a file or package, or diagnose an error message
  libdoctor run -- COMMAND...        Run the failing command, and diagnose it
)";

constexpr const char* main_examples = R"(Examples:
  libdoctor libnccl.so
  libdoctor h5py
  libdoctor train.py
  libdoctor "ImportError: libGL.so.1: cannot open shared object file"
  libdoctor run -- python train.py
  libdoctor check --help

Exit status: 0 if no problem was found, 1 if one was, 2 if libdoctor could not do the check.)";

constexpr const char* check_examples =
    R"(A bare name means the file in the current directory. If there is none, libdoctor checks each
library, program and Python, Node.js or R package of that name.

Examples:
  libdoctor check libnccl.so
  libdoctor check ./plugin.so --host /usr/bin/python3
  libdoctor check --import torch --host venv/bin/python
  libdoctor check ./app --env LD_LIBRARY_PATH=/opt/lib --json
  libdoctor check /usr/bin/server --root image.tar
  libdoctor check dist/*.whl --gpu sm_80,H100 --driver 535.104.05
  libdoctor check --pid 4242
  libdoctor check build/ dist/*.whl --fail-on warning --format github)";

constexpr const char* tree_examples = R"(Examples:
  libdoctor tree /usr/bin/gdb
  libdoctor tree -v libcusolver.so     Also repeat libraries that were already shown)";

constexpr const char* why_examples = R"(Examples:
  libdoctor why ./app libz.so.1        What needs it, and where the loader looks
  libdoctor why ./app inflate          What uses it, and which definition is used
  libdoctor why ./app frame::Alert::show)";

constexpr const char* explain_examples = R"(Examples:
  libdoctor explain "ImportError: /x/ext.so: undefined symbol: cuInit"
  python train.py 2>&1 | libdoctor explain -
  libdoctor explain missing-link       The manual's entry for a code or cause
  libdoctor explain                    All codes and causes)";

constexpr const char* fix_examples =
    R"(It adds a missing library, adds or corrects a search path, replaces a needed name that is a build
path, and clears a needless executable stack. The copy is kept only if it then loads.

Examples:
  libdoctor fix libnccl.so --dry-run
  libdoctor fix ./ext.so --search /opt/sdk --output fixed.so
  libdoctor fix ./app --in-place)";

constexpr const char* run_examples =
    R"(The command keeps its input, output and exit status. The diagnosis follows on stderr.

Examples:
  libdoctor run -- python train.py
  libdoctor run --report run.json --fail-on error -- ctest)";

constexpr const char* diff_examples =
    R"(diff has two uses. Given saved reports, it shows why a program works on one machine and not on
another. Given an old and a new release, it shows what the new one can break.
The exit status is 1 if it finds a difference that matters.

Examples:
  libdoctor check ./app --json > here.json     On each machine, and then:
  libdoctor diff there.json here.json
  srun libdoctor check --format jsonl ./app | libdoctor diff -
  libdoctor diff app-1.0.tar.gz app-1.1.tar.gz)";

constexpr const char* env_examples =
    R"(NCCL and the OpenMP runtimes ignore a variable that is misspelled. This lists the variables
that the loaded libraries know, and warns about near misses.

Examples:
  libdoctor env libnccl.so.2
  libdoctor env --pid 4242)";

constexpr const char* requires_examples = R"(Distributions are compared by their C and C++ runtimes only.

Examples:
  libdoctor requires ./app
  libdoctor requires app.deb --json)";

constexpr const char* bundle_examples =
    R"(libc, drivers and OpenGL are left to the system. The folder is kept only if it loads with the machine's
other libraries hidden.

Examples:
  libdoctor bundle /usr/bin/curl --output curl-bundle
  libdoctor bundle ./server --standalone --output root
  libdoctor run --report run.json -- ./app; libdoctor bundle ./app --report run.json --output out)";

}  // namespace libdoctor
