# libdoctor_check(TARGET <target> [TEST] [ARGS <option>...])
#
# Checks a program or shared library after each build of it, or with TEST as the CTest test libdoctor.<target>.
# ARGS go to `libdoctor check`. The program is LIBDOCTOR_EXECUTABLE, which is looked for on PATH.
include_guard(GLOBAL)

function(libdoctor_check)
    cmake_parse_arguments(PARSE_ARGV 0 check "TEST" "TARGET" "ARGS")
    if(NOT TARGET "${check_TARGET}" OR check_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Usage: libdoctor_check(TARGET <existing target> [TEST] [ARGS <option>...])")
    endif()
    find_program(LIBDOCTOR_EXECUTABLE libdoctor REQUIRED)

    set(command "${LIBDOCTOR_EXECUTABLE}" check --quiet "$<TARGET_FILE:${check_TARGET}>" ${check_ARGS})
    if(check_TEST)
        add_test(NAME libdoctor.${check_TARGET} COMMAND ${command} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
    else()
        add_custom_command(TARGET ${check_TARGET} POST_BUILD COMMAND ${command} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" VERBATIM)
    endif()
endfunction()
