# Those of environment.yml that hold machine code, for linux-aarch64. squashfuse and expat come from Debian.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openssl=3
  - yaml=0.2
  - libarchive=3.8
  - zlib=1
  - zstd=1
  - lz4-c=1
  - lzo=2
  - liblzma-devel=5
  - libsqlite=3.52 # It does without ICU.
