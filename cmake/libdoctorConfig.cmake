# find_package(libdoctor) gives the library libdoctor::libdoctor, and the function libdoctor_check.
include("${CMAKE_CURRENT_LIST_DIR}/libdoctorTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/LibdoctorCheck.cmake")
find_program(LIBDOCTOR_EXECUTABLE libdoctor HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin")
