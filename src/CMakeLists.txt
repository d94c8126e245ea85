# A source file needs no listing: put it into its folder.
set(folders support system format loader knowledge diagnose report mend gate trace compare)
list(TRANSFORM folders APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB core_sources CONFIGURE_DEPENDS ${patterns})
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)

add_library(libdoctor_core STATIC ${core_sources})
add_library(libdoctor::libdoctor ALIAS libdoctor_core)
set_target_properties(libdoctor_core PROPERTIES OUTPUT_NAME doctor)
target_include_directories(libdoctor_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(libdoctor_core PUBLIC LIBDOCTOR_VERSION="${PROJECT_VERSION}"
    PRIVATE LIBDOCTOR_MODULES_FROM_PROGRAM="../lib/libdoctor")
# The demangler's bounded entry point is in libsupc++ only.
target_link_libraries(libdoctor_core PUBLIC fmt::fmt Threads::Threads
    PRIVATE ${CMAKE_DL_LIBS} ${YAML_LIBRARY} nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus stdc++ supc++)

target_include_directories(libdoctor_core SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
# Nearly every file uses these, and they take most of the time to compile.
target_precompile_headers(libdoctor_core PRIVATE <algorithm> <deque> <functional> <map> <memory> <mutex> <optional> <set> <string> <unordered_map> <vector> <fmt/format.h>)

# What is slow to load lives in modules, which are opened on first use.
function(add_libdoctor_module name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_library(libdoctor_${name} MODULE ${sources})
    set_target_properties(libdoctor_${name} PROPERTIES
        OUTPUT_NAME doctor-${name}-${PROJECT_VERSION}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/libdoctor
        CXX_VISIBILITY_PRESET hidden)
    target_include_directories(libdoctor_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(libdoctor_${name} PRIVATE ${ARGN})
    add_dependencies(libdoctor_core libdoctor_${name})
endfunction()
add_libdoctor_module(lief LIEF::LIEF OpenSSL::Crypto fmt::fmt)
add_libdoctor_module(archive LibArchive::LibArchive)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_libdoctor_module(shim)
    # It runs inside other people's programs, under whichever libc they have.
    target_compile_options(libdoctor_shim PRIVATE
        -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-stack-protector -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
    target_link_options(libdoctor_shim PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,now LINKER:-z,noexecstack)
endif()
target_link_options(libdoctor_core INTERFACE $<BUILD_INTERFACE:LINKER:-rpath,${PROJECT_BINARY_DIR}/lib/libdoctor>)

# `libdoctor explain CODE` prints from the same page that the docs show.
set(manual ${PROJECT_SOURCE_DIR}/docs/findings.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} manual_text)
file(CONFIGURE OUTPUT generated/findings_manual.inc CONTENT "R\"manual(@manual_text@)manual\"\n" @ONLY)
target_include_directories(libdoctor_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(libdoctor ${cli_sources})
target_link_libraries(libdoctor PRIVATE libdoctor_core CLI11::CLI11)
