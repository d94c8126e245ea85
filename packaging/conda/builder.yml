channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
