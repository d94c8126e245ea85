# For rattler-build. It builds the checkout that it lies in.
package:
  name: libdoctor
  version: 0.3.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -B out -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DLIBDOCTOR_TESTS=OFF
    - cmake --build out --parallel $CPU_COUNT
    - cmake --install out --strip
  dynamic_linking:
    # The program has its own RPATH, and the shim must have none.
    binary_relocation: false

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
  host:
    - cli11
    - fmt
    - libarchive
    - libsqlite
    - nlohmann_json
    - openssl
    - squashfuse
    - tomlplusplus
    - utfcpp
    - expat
    - yaml
  run:
    - squashfuse # The others add themselves.

tests:
  - script:
      - libdoctor check --fail-on warning $PREFIX/bin/libdoctor $PREFIX/lib/libdoctor.so $PREFIX/lib/libdoctor
      - libdoctor run --fail-on error -- libdoctor --version

about:
  summary: Says why a shared library or program will not load
  license: Apache-2.0
  license_file: LICENSE
