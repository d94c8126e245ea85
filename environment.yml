# The whole toolchain. scripts/setup installs it into .toolchain/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.17 # The result then runs on systems as old as RHEL 7.
  - cmake=4.4
  - ninja=1.13
  - liblief=0.17.6
  - cli11=2.7
  - fmt=12.2
  - nlohmann_json=3.12
  - openssl=3
  - expat=2
  - yaml=0.2
  - libarchive=3.8
  - squashfuse=0.6
  - zlib=1
  - liblzma-devel=5
  - tomlplusplus=3
  - utfcpp=4
  - libsqlite=3.54=*_10* # The builds from 100 on do without ICU, which would double the package.
  # Packages
  - pip
  - wheel
  - auditwheel=6
  # Tests
  - gtest=1.17
  - rapidcheck=2023.4
  - compiler-rt=22.1 # libFuzzer
  - python=3.12
  - pytest=9.1
  - pytest-xdist=3.8
  - jsonschema=4.26
  # Lint
  - clang-tools=22.1
  - clang-22 # Builds the fuzzers, and has the compiler headers that clang-tidy needs.
  - shellcheck=0.11
  - actionlint=1.7
  - ruff=0.16
  - mypy=1.20
