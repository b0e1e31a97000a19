cmake_minimum_required(VERSION 3.22)
project(locklab VERSION 0.1.0 DESCRIPTION "Is my distributed lock safe?" LANGUAGES CXX)

option(LOCKLAB_TESTS "Build the tests" OFF)
option(LOCKLAB_WERROR "Treat warnings as errors" OFF)
option(LOCKLAB_UNITY "Compile the files of each subfolder as one" ON)
set(LOCKLAB_SANITIZE "" CACHE STRING "Build with these sanitizers, as in address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Folder.cmake)
include(cmake/Embed.cmake)
include(cmake/Libraries.cmake)

# A folder can include the headers of the folders that it USES, and of those that they use; no others.
locklab_folder(results LIBRARIES Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
locklab_folder(sim/kernel USES results)
locklab_folder(sim/base USES sim/kernel)
# These four need no modelled server or client.
locklab_folder(sim/workload USES sim/base)
locklab_folder(sim/properties USES sim/workload)
locklab_folder(sim/faults USES sim/workload)
locklab_folder(sim/simulation USES sim/properties sim/faults)
# The model. Its rules can see neither the properties nor the caches.
locklab_folder(sim/lua USES sim/base LIBRARIES PkgConfig::locklab_Lua)
locklab_folder(sim/servers USES sim/lua LIBRARIES PkgConfig::locklab_MessageDigest)
locklab_folder(sim/code USES sim/servers)
locklab_folder(sim/cluster USES sim/servers sim/faults)
locklab_folder(sim/clients USES sim/cluster sim/code)
locklab_folder(sim/caches USES sim/cluster sim/code)
locklab_folder(sim/world USES sim/simulation sim/clients sim/caches)
locklab_folder(story USES sim/world)
locklab_folder(protocols USES sim/code LIBRARIES PkgConfig::locklab_xxHash)
locklab_folder(scenarios USES protocols sim/properties sim/faults)
locklab_folder(checker USES scenarios story LIBRARIES rapidcheck Threads::Threads)
get_directory_property(library_targets BUILDSYSTEM_TARGETS)
add_library(locklab::locklab ALIAS locklab_checker)

# The built-in locks all name their functions alike, so they cannot be compiled as one.
file(GLOB built_in_locks protocols/*.cpp)
set_source_files_properties(${built_in_locks} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(shelf starters libraries cases parts)
  locklab_embed(locklab_protocols ${shelf}.inc protocols/${shelf}/*.lua)
endforeach()
locklab_embed(locklab_scenarios known_bugs.inc scenarios/known-bugs/*.json)
locklab_embed(locklab_scenarios catalogue.inc scenarios/catalogue/*.json)
locklab_embed(locklab_scenarios loads.inc scenarios/loads/*.json)

# Another project that takes this one in wants the library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(GNUInstallDirs)
include(cmake/Preload.cmake)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(Hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(UriParser REQUIRED IMPORTED_TARGET liburiparser)

locklab_folder(real EXCEPT preload/clock.cpp servers/mariadb.cpp servers/zookeeper.cpp servers/etcd.cpp
               USES checker LIBRARIES PkgConfig::Hiredis PkgConfig::UriParser)
locklab_folder(reports USES results LIBRARIES pugixml::pugixml)
locklab_folder(studies USES real reports)
locklab_folder(cli PROGRAM USES studies LIBRARIES CLI11::CLI11)

locklab_embed(locklab_reports assets.inc reports/assets/*)
locklab_embed(locklab_studies lessons.inc studies/lessons/*.json)
locklab_embed(locklab_studies tables.inc studies/tables/*.json)
locklab_embed_preload(locklab_real)
include(cmake/Clients.cmake)
set_target_properties(locklab_cli PROPERTIES OUTPUT_NAME locklab)
target_compile_definitions(locklab_cli PRIVATE LOCKLAB_VERSION="${PROJECT_VERSION}")
include(cmake/Install.cmake)

if(LOCKLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(bench)
