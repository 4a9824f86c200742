# Everything that builds, lints and tests metasync. ./dev installs it into its cache.
name: metasync
channels:
  - conda-forge
dependencies:
  # Toolchain
  - gxx=15
  - cmake=4
  - ninja=1
  - mold=2
  - ccache=4
  - thrift-compiler=0.22
  # Libraries
  - libthrift=0.22
  - libboost-devel=1.91
  - yaml-cpp=0.8
  - spdlog=1.17
  - xxhash=0.8
  - simdjson=4
  - nlohmann_json=3
  - indicators=2
  - libarrow=25
  - libparquet=25
  # Tests
  - gtest=1.18
  - openjdk=17
  - python=3.12
  - pytest
  - pip
  # Linters
  - clang-tools=22
  - shellcheck
  - ruff
  - mypy
