# A source file needs no listing: put it into its folder.
set(folders support system findings format loader environment knowledge diagnose judge sweep jobs report)
list(TRANSFORM folders APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${patterns})
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp jobs/explain/*.cpp jobs/fix/*.cpp jobs/run/*.cpp jobs/diff/*.cpp jobs/ship/*.cpp jobs/gate/*.cpp jobs/env/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
list(REMOVE_ITEM core_sources ${cli_sources})

# A build has its own folders of system/. For each system that it is not for, it has a file of system/absent/.
if(WIN32)
    set(other_systems linux macos posix)
elseif(APPLE)
    set(other_systems linux windows)
elseif(LIBDOCTOR_PORTABLE)
    set(other_systems linux macos windows)
else()
    set(other_systems macos windows)
endif()
foreach(system IN ITEMS linux macos posix windows)
    if(system IN_LIST other_systems)
        list(FILTER core_sources EXCLUDE REGEX "/src/system/${system}/")
    else()
        list(FILTER core_sources EXCLUDE REGEX "/src/system/absent/${system}\\.cpp$")
    endif()
endforeach()
if(LIBDOCTOR_PORTABLE)
    list(FILTER cli_sources EXCLUDE REGEX "/src/(jobs/run/|cli/run\\.cpp)")
    list(APPEND cli_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/portable/linux_only.cpp)
endif()
# For code in which little time is spent. It compiles in two thirds of the time.
set(for_size $<$<CONFIG:Release>:-Os>)
set(modules ${PROJECT_BINARY_DIR}/${modules_directory})
# The toolchain's shared libstdc++ is newer than most systems', and loading it would take a quarter of a small check.
set(own_cxx_runtime "$<$<BOOL:${LIBDOCTOR_BUNDLE}>:-static-libstdc++;LINKER:--gc-sections;LINKER:--exclude-libs,ALL>")

add_library(libdoctor_core STATIC ${core_sources})
set_target_properties(libdoctor_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(libdoctor_core PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
target_include_directories(libdoctor_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}
    PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(libdoctor_core SYSTEM PRIVATE ${EXPAT_INCLUDE_DIR} ${YAML_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
if(LIBDOCTOR_BUNDLE OR LIBDOCTOR_STATIC OR LIBDOCTOR_PORTABLE)
    target_sources(libdoctor_core PRIVATE helpers/static/fmt.cpp)
    target_include_directories(libdoctor_core SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
    target_link_libraries(libdoctor_core PUBLIC fmt::fmt)
endif()
target_compile_definitions(libdoctor_core PUBLIC LIBDOCTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(libdoctor_core PUBLIC Threads::Threads
    PRIVATE ${CMAKE_DL_LIBS} ${EXPAT_LIBRARY} ${YAML_LIBRARY} nlohmann_json::nlohmann_json)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBCXX__ version HAS_GNU_CXX_RUNTIME)
if(HAS_GNU_CXX_RUNTIME)
    # The demangler's bounded entry point is in libsupc++ only.
    target_link_libraries(libdoctor_core PRIVATE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:HAS_OWN_CXX_RUNTIME>>>:stdc++> supc++)
endif()
# With CMAKE_UNITY_BUILD a top folder is compiled as one unit, in less than half the time of its files one by one.
# What changes most has smaller units: jobs/check, and each family of rules.
set_target_properties(libdoctor_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS core_sources cli_sources)
    cmake_path(RELATIVE_PATH source)
    string(REGEX MATCH "^(system/windows/|diagnose/[a-z]+/|jobs/ship/|jobs/(check|install)/|[a-z]+/)" folder "${source}")
    string(REPLACE / _ group "${folder}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
endforeach()
# These stay apart, as libdoctor-static and the shared library have their own of them.
set_source_files_properties(system/linux/module.cpp findings/names.cpp findings/count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Nearly every file uses these, and they take most of the time to compile.
target_precompile_headers(libdoctor_core PRIVATE <algorithm> <deque> <functional> <map> <memory> <mutex> <optional> <set> <string> <unordered_map> <vector> <fmt/format.h>)

# Builds a text file into the program, as a string literal in generated/NAME.inc.
function(embed name path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
endfunction()

# `libdoctor explain CODE` prints from the same page that the docs show.
embed(findings_manual ${PROJECT_SOURCE_DIR}/docs/findings.md)
embed(debian_packages ${CMAKE_CURRENT_SOURCE_DIR}/knowledge/debian_packages.txt)
embed(manylinux ${CMAKE_CURRENT_SOURCE_DIR}/knowledge/manylinux.txt)
embed(system_dlls ${CMAKE_CURRENT_SOURCE_DIR}/loader/windows/system_dlls.txt)
embed(dropped_libraries ${CMAKE_CURRENT_SOURCE_DIR}/knowledge/dropped_libraries.txt)
# The table is longer than the 64 KB that the standard promises for a literal.
target_compile_options(libdoctor_core PRIVATE -Wno-overlength-strings)

# What only the program has.
add_library(libdoctor_cli STATIC ${cli_sources})
set_target_properties(libdoctor_cli PROPERTIES UNITY_BUILD_MODE GROUP)
target_compile_options(libdoctor_cli PRIVATE ${for_size})
target_link_libraries(libdoctor_cli PUBLIC libdoctor_core PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
    $<$<NOT:$<BOOL:${LIBDOCTOR_PORTABLE}>>:tomlplusplus::tomlplusplus>)

if(LIBDOCTOR_PORTABLE)
    include(${PROJECT_SOURCE_DIR}/cmake/Portable.cmake)
    return()
endif()

# What is slow to load lives in modules, which are opened on first use.
function(add_libdoctor_module name)
    file(GLOB sources CONFIGURE_DEPENDS helpers/${name}/*.cpp)
    add_library(libdoctor_${name} MODULE ${sources})
    set_target_properties(libdoctor_${name} PROPERTIES
        OUTPUT_NAME doctor-${name}-${PROJECT_VERSION}
        LIBRARY_OUTPUT_DIRECTORY ${modules}
        CXX_VISIBILITY_PRESET hidden)
    target_include_directories(libdoctor_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(libdoctor_${name} PRIVATE ${ARGN})
    target_link_options(libdoctor_${name} PRIVATE "${own_cxx_runtime}")
    add_dependencies(libdoctor_core libdoctor_${name})
    set(module_targets ${module_targets} libdoctor_${name} PARENT_SCOPE)
endfunction()

add_libdoctor_module(digest OpenSSL::Crypto)
add_libdoctor_module(sqlite ${SQLite3_LIBRARIES})
target_include_directories(libdoctor_sqlite SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})

# What trusts its input lives in helper programs, which are allowed to crash.
function(add_libdoctor_helper name)
    file(GLOB sources CONFIGURE_DEPENDS helpers/${name}/*.cpp)
    add_executable(libdoctor_${name} ${sources} helpers/serve/serve.cpp system/linux/messages.cpp)
    set_target_properties(libdoctor_${name} PROPERTIES
        OUTPUT_NAME libdoctor-${name}-${PROJECT_VERSION}
        RUNTIME_OUTPUT_DIRECTORY ${modules})
    target_include_directories(libdoctor_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(libdoctor_${name} PRIVATE ${ARGN} Threads::Threads)
    target_compile_options(libdoctor_${name} PRIVATE -fno-sanitize=all ${for_size})
    target_link_options(libdoctor_${name} PRIVATE -fno-sanitize=all)
    add_dependencies(libdoctor_core libdoctor_${name})
    set(module_targets ${module_targets} libdoctor_${name} PARENT_SCOPE)
endfunction()

if(SQUASHFUSE_INCLUDE_DIR AND SQUASHFUSE_LIBRARY)
    add_libdoctor_helper(squashfs ${SQUASHFUSE_LIBRARY})

    if(SQUASHFUSE_LIBRARY MATCHES "\\.a$")
        foreach(name IN ITEMS z lzma zstd lz4 lzo2)
            find_library(SQUASHFUSE_PART_${name} ${name} REQUIRED)
            target_link_libraries(libdoctor_squashfs PRIVATE ${SQUASHFUSE_PART_${name}})
        endforeach()
    endif()
    target_include_directories(libdoctor_squashfs SYSTEM PRIVATE ${SQUASHFUSE_INCLUDE_DIR})
    target_link_options(libdoctor_squashfs PRIVATE "${own_cxx_runtime}")
endif()

find_package(LIEF 0.17 QUIET)
if(LIEF_FOUND)
    set(without_lief ${module_targets})
    add_libdoctor_helper(pe LIEF::LIEF)
    set_target_properties(libdoctor_pe PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    if(LIBDOCTOR_BUNDLE)
        # LIEF needs a newer system than the packages promise, so they go without it.
        set(module_targets ${without_lief})
    endif()
endif()
if(LIBDOCTOR_BUNDLE)
    # The shared libarchive would bring libxml2, ICU and LZO, for formats that are not in use.
    foreach(name IN ITEMS libarchive.a z bz2 lzma zstd lz4 iconv)
        find_library(ARCHIVE_PART_${name} ${name} REQUIRED)
        list(APPEND archive_parts ${ARCHIVE_PART_${name}})
    endforeach()
    add_libdoctor_module(archive ${archive_parts} OpenSSL::Crypto)
    target_include_directories(libdoctor_archive SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
    target_link_options(libdoctor_archive PRIVATE LINKER:-z,defs)
else()
    add_libdoctor_module(archive LibArchive::LibArchive)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    add_libdoctor_module(shim)
    # It runs inside other people's programs, under whichever libc they have.
    target_compile_options(libdoctor_shim PRIVATE
        -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-stack-protector -fno-sanitize=all -U_GLIBCXX_ASSERTIONS
        $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>:-mno-outline-atomics>)
    target_link_options(libdoctor_shim PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,now LINKER:-z,noexecstack
        LINKER:-z,initfirst)
endif()
set(module_targets ${module_targets} PARENT_SCOPE)

# The library for other programs, which exports the public headers' functions only.
add_library(libdoctor_shared SHARED api/check.cpp findings/names.cpp findings/count.cpp)
add_library(libdoctor::libdoctor ALIAS libdoctor_shared)
set_target_properties(libdoctor_shared PROPERTIES OUTPUT_NAME doctor EXPORT_NAME libdoctor SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib HAS_OWN_CXX_RUNTIME "${LIBDOCTOR_BUNDLE}")
target_compile_features(libdoctor_shared PUBLIC cxx_std_20)
target_include_directories(libdoctor_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(libdoctor_shared PRIVATE libdoctor_core)
target_link_options(libdoctor_shared PRIVATE "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map"
    $<$<BOOL:${LIBDOCTOR_BUNDLE}>:-static-libstdc++>)

# Of a template's copies the linker keeps the first, and the core's are those that were compiled for speed.
add_executable(libdoctor cli/main.cpp $<TARGET_OBJECTS:libdoctor_core>)
target_link_libraries(libdoctor PRIVATE libdoctor_cli)
set_target_properties(libdoctor PROPERTIES HAS_OWN_CXX_RUNTIME "${LIBDOCTOR_BUNDLE}")
target_link_options(libdoctor PRIVATE "${own_cxx_runtime}")

if(LIBDOCTOR_STATIC)
    # Its own definitions keep the linker from taking system/linux/module.cpp out of the core.
    add_executable(libdoctor-static cli/main.cpp helpers/static/no_modules.cpp)
    # Before glibc 2.34, a static program gets only the thread functions that it names, and libstdc++ names them weakly.
    target_link_libraries(libdoctor-static PRIVATE libdoctor_cli -static -Wl,--whole-archive,-lpthread,--no-whole-archive)
endif()

# The man page and the completions are made from the command line's own declarations.
if(CMAKE_CROSSCOMPILING)
    add_executable(write_reference IMPORTED)
    set_target_properties(write_reference PROPERTIES IMPORTED_LOCATION ${LIBDOCTOR_NATIVE_BUILD}/bin/write_reference)
else()
    file(GLOB reference_sources CONFIGURE_DEPENDS cli/reference/*.cpp)
    add_executable(write_reference ${reference_sources})
    target_link_libraries(write_reference PRIVATE libdoctor_cli)
endif()
set(reference libdoctor.1 libdoctor.bash libdoctor.zsh libdoctor.fish)
add_custom_command(OUTPUT ${reference} COMMAND write_reference DEPENDS write_reference)
add_custom_target(reference ALL DEPENDS ${reference})
