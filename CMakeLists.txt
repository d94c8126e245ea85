cmake_minimum_required(VERSION 3.25)
project(libdoctor VERSION 0.2.0 DESCRIPTION "Says why a shared library or program will not load" LANGUAGES CXX)

option(LIBDOCTOR_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIBDOCTOR_WERROR "Treat compiler warnings as errors" OFF)
option(LIBDOCTOR_BUNDLE "Install the toolchain's libraries along with the program, so that it runs anywhere" OFF)
option(LIBDOCTOR_STATIC "Also build libdoctor-static, which has no modules" OFF)
option(LIBDOCTOR_FUZZERS "Build the libFuzzer targets. This takes clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LIBDOCTOR_WERROR})

# Fields left out of a designated initializer are meant to take their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
# libdoctor is run when LD_LIBRARY_PATH is broken. DT_RPATH goes before that variable; DT_RUNPATH would not.
add_link_options(LINKER:--disable-new-dtags LINKER:--as-needed)

find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(LibArchive 3.6 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(SQLite3 3.36 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED NO_CMAKE_FIND_ROOT_PATH)
# libyaml has no CMake package. The archive goes first, since each shared library slows every start.
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
find_path(EXPAT_INCLUDE_DIR expat.h REQUIRED)
find_library(EXPAT_LIBRARY NAMES libexpat.a expat REQUIRED)

find_path(SQUASHFUSE_INCLUDE_DIR squashfuse/squashfuse.h)
find_library(SQUASHFUSE_LIBRARY squashfuse)
if(NOT SQUASHFUSE_INCLUDE_DIR OR NOT SQUASHFUSE_LIBRARY)
    message(NOTICE "There is no squashfuse, so this libdoctor will not read AppImages.")
endif()

# The program's RPATH leads there, by a path from its own place.
set(modules_directory lib/libdoctor)

add_subdirectory(src)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)
if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(fixtures)
endif()
if(LIBDOCTOR_FUZZERS OR LIBDOCTOR_TESTS)
    add_subdirectory(tests/fuzz)
endif()
if(LIBDOCTOR_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
