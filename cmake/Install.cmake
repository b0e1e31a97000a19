# The program, which needs no file beside it; and the library, for locks in a user's own tests.
include(CMakePackageConfigHelpers)

install(TARGETS locklab_cli)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(schema ${PROJECT_BINARY_DIR}/scenario.schema.json)
add_custom_command(TARGET locklab_cli POST_BUILD COMMAND locklab_cli schema > ${schema} BYPRODUCTS ${schema})
install(FILES ${schema} DESTINATION ${CMAKE_INSTALL_DATADIR}/locklab)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/locklab)
install(TARGETS ${library_targets} EXPORT locklabTargets INCLUDES DESTINATION ${headers})
install(DIRECTORY results sim story protocols scenarios checker DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp)
set_target_properties(locklab_checker PROPERTIES EXPORT_NAME locklab)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/locklab)
write_basic_package_version_file(locklabConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT locklabTargets NAMESPACE locklab:: DESTINATION ${package})
install(FILES cmake/locklabConfig.cmake cmake/Libraries.cmake ${PROJECT_BINARY_DIR}/locklabConfigVersion.cmake
        DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the locklab contributors")
set(CPACK_PACKAGE_DESCRIPTION "It simulates a lock on Redis, SQL, ZooKeeper or etcd, and breaks it or proves it safe.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only suggested, since apt installs what is recommended, and starts its service.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "redis-server, mariadb-server-core, zookeeper, etcd-server")
include(CPack)
