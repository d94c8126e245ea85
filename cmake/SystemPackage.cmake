# CPack reads this for each generator, and once more when the tree is staged.
if(NOT CPACK_GENERATOR MATCHES "DEB|RPM")
    return()
endif()

if(NOT CPACK_TEMPORARY_DIRECTORY)
    # The static program is for where there is no package manager.
    list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE "^ALL$" Unspecified)
    set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_FILE})
    return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
execute_process(COMMAND gzip -9n ${share}/man/man1/libdoctor.1 COMMAND_ERROR_IS_FATAL ANY)
if(CPACK_GENERATOR STREQUAL "DEB")
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    file(RENAME ${share}/doc/libdoctor/LICENSE ${share}/doc/libdoctor/copyright)
endif()
