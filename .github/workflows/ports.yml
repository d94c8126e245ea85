# The builds for macOS and Windows, against those systems' own loaders.
name: ports
on: [push, pull_request]

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v5
      - run: brew install cli11 cmake expat fmt libarchive libyaml ninja nlohmann-json openssl@3 sqlite tomlplusplus utf8cpp
      - run: cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DCMAKE_PREFIX_PATH="$(brew --prefix libarchive)"
      - run: cmake --build build
      - run: LIBDOCTOR=build/bin/libdoctor python3 -m unittest discover tests/native

  windows:
    runs-on: windows-latest
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v5
      - uses: msys2/setup-msys2@v2
        with:
          msystem: mingw64
          pacboy: cli11 cmake expat fmt gcc libarchive libyaml ninja nlohmann-json python tomlplusplus utf8cpp
      - run: cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON
      - run: cmake --build build
      - run: LIBDOCTOR="$PWD/build/bin/libdoctor.exe" python -m unittest discover tests/native
