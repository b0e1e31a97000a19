# Live runs on MariaDB, ZooKeeper and etcd. Each is built if its client library is there, and the tests need all.
function(locklab_client name is_found)
  if(NOT is_found AND LOCKLAB_TESTS)
    message(FATAL_ERROR "The tests need the client for ${name}; scripts/install-packages.sh test installs it")
  elseif(is_found)
    string(TOUPPER ${name} upper)
    target_sources(locklab_real PRIVATE ${PROJECT_SOURCE_DIR}/real/servers/${name}.cpp)
    target_compile_definitions(locklab_real PRIVATE LOCKLAB_HAS_${upper})
    target_link_libraries(locklab_real PRIVATE ${ARGN})
  endif()
endfunction()

pkg_check_modules(MariaDB QUIET IMPORTED_TARGET libmariadb)
locklab_client(mariadb "${MariaDB_FOUND}" PkgConfig::MariaDB)

find_library(ZooKeeper_LIBRARY zookeeper_mt)
locklab_client(zookeeper "${ZooKeeper_LIBRARY}" ${ZooKeeper_LIBRARY})
set_source_files_properties(real/servers/zookeeper.cpp PROPERTIES COMPILE_DEFINITIONS THREADED)

pkg_check_modules(Httplib QUIET IMPORTED_TARGET cpp-httplib libcrypto)
locklab_client(etcd "${Httplib_FOUND}" PkgConfig::Httplib)
