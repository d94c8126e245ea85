# A tree that can be moved: everything in it finds the rest relative to itself.
include(CMakePackageConfigHelpers)

set(program_rpath $ORIGIN/../${modules_directory})
set_target_properties(libdoctor libdoctor_shared PROPERTIES INSTALL_RPATH ${program_rpath})
set_target_properties(${module_targets} PROPERTIES INSTALL_RPATH $ORIGIN)
# Otherwise CMake pads the RPATH with empty entries, and the program takes its libraries from the working directory.
set_target_properties(libdoctor libdoctor_shared ${module_targets} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

# With the system's directories in the RPATH, not even another libc on LD_LIBRARY_PATH gets in.
if(LIBDOCTOR_BUNDLE)
    cmake_path(GET YAML_INCLUDE_DIR PARENT_PATH toolchain)
    set(system_directories /lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu /lib64 /usr/lib64)
    set_property(TARGET libdoctor APPEND PROPERTY INSTALL_RPATH ${toolchain}/lib ${system_directories})
    list(APPEND program_rpath ${system_directories})
else()
    set_target_properties(libdoctor libdoctor_shared ${module_targets} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    if(CMAKE_LIBRARY_ARCHITECTURE)
        set_property(TARGET libdoctor ${module_targets} APPEND PROPERTY INSTALL_RPATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
    endif()
endif()
if(TARGET libdoctor_shim)
    set_target_properties(libdoctor_shim PROPERTIES INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH OFF)
endif()

if(SKBUILD)
    install(TARGETS libdoctor DESTINATION ${SKBUILD_SCRIPTS_DIR})
    install(TARGETS ${module_targets} DESTINATION ${SKBUILD_DATA_DIR}/${modules_directory})
    return()
endif()

install(TARGETS libdoctor DESTINATION bin)
install(TARGETS libdoctor_shared EXPORT libdoctor DESTINATION lib)
install(TARGETS ${module_targets} DESTINATION ${modules_directory})
if(LIBDOCTOR_STATIC)
    install(TARGETS libdoctor-static DESTINATION bin COMPONENT static)
endif()
install(DIRECTORY include/libdoctor DESTINATION include)

install(EXPORT libdoctor NAMESPACE libdoctor:: FILE libdoctorTargets.cmake DESTINATION lib/cmake/libdoctor)
write_basic_package_version_file(libdoctorConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/libdoctorConfig.cmake cmake/LibdoctorCheck.cmake ${PROJECT_BINARY_DIR}/libdoctorConfigVersion.cmake
    DESTINATION lib/cmake/libdoctor)

set(reference ${PROJECT_BINARY_DIR}/src/libdoctor)
install(FILES ${reference}.1 DESTINATION share/man/man1)
install(FILES ${reference}.bash DESTINATION share/bash-completion/completions RENAME libdoctor)
install(FILES ${reference}.zsh DESTINATION share/zsh/site-functions RENAME _libdoctor)
install(FILES ${reference}.fish DESTINATION share/fish/vendor_completions.d)
install(FILES docs/report.schema.json DESTINATION share/libdoctor)
install(FILES README.md LICENSE DESTINATION share/doc/libdoctor)
install(DIRECTORY docs DESTINATION share/doc/libdoctor)

if(LIBDOCTOR_BUNDLE)
    configure_file(cmake/Bundle.cmake.in Bundle.cmake @ONLY)
    install(SCRIPT ${PROJECT_BINARY_DIR}/Bundle.cmake)
endif()
