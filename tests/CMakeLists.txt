find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
find_package(LIEF 0.17 QUIET)
if(NOT LIEF_FOUND)
    message(NOTICE "The tests that compare the readers with LIEF are skipped.")
    list(FILTER unit_sources EXCLUDE REGEX "_reader_test\\.cpp$")
endif()
add_executable(unit_tests ${unit_sources} ${PROJECT_SOURCE_DIR}/src/api/check.cpp)
target_compile_definitions(unit_tests PRIVATE DEMO_DIRECTORY="${PROJECT_BINARY_DIR}/demo"
                                              SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0) # They build in half the time.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(unit_tests PRIVATE fuzz_targets GTest::gtest_main rapidcheck $<TARGET_NAME_IF_EXISTS:LIEF::LIEF>)
add_dependencies(unit_tests demo)
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_test(NAME cli COMMAND Python3::Interpreter -B -m pytest -q -n auto WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(cli PROPERTIES ENVIRONMENT LIBDOCTOR=$<TARGET_FILE:libdoctor>)
