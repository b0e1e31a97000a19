find_package(Catch2 REQUIRED)

# Debian's own Python is the one that has its python3-selenium and python3-redis.
find_program(LOCKLAB_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(locklab_tests ${sources})
locklab_compile_by_subfolder(locklab_tests ${sources})
target_include_directories(locklab_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(locklab_tests PRIVATE locklab_studies Catch2::Catch2WithMain)
target_compile_definitions(locklab_tests PRIVATE LOCKLAB_PROGRAM="$<TARGET_FILE:locklab_cli>"
                                                 LOCKLAB_PYTHON="${LOCKLAB_PYTHON}" LOCKLAB_SOURCE="${PROJECT_SOURCE_DIR}")
# The time goes into the engine, which is optimised. Optimising the tests would only slow the build.
target_compile_options(locklab_tests PRIVATE -O0)
add_dependencies(locklab_tests locklab_cli)

# The C++ on the page about the architecture, for recipes_test.cpp.
set(page ${PROJECT_SOURCE_DIR}/docs/architecture.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
execute_process(COMMAND sed -n [=[/^```cpp$/,/^```$/{/^```/!p}]=] ${page} OUTPUT_VARIABLE recipes
                COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT recipes.inc CONTENT "${recipes}" @ONLY)
target_include_directories(locklab_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

include(Catch)
catch_discover_tests(locklab_tests TEST_SPEC "~[slow]")
# Long lists of cases, which take too long under the sanitizers for CI to run them there.
catch_discover_tests(locklab_tests TEST_SPEC "[slow]" PROPERTIES LABELS slow)

function(locklab_python_test name script)
  add_test(NAME ${name} COMMAND ${LOCKLAB_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES COST 100 LABELS whole ENVIRONMENT "LOCKLAB=$<TARGET_FILE:locklab_cli>")
endfunction()
locklab_python_test("the pages work in a real browser" reports/browser_test.py)
locklab_python_test("the commands in the manual work" cli/docs_test.py)

# `make fuzz` builds this, with Clang.
add_executable(locklab_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
target_include_directories(locklab_fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(locklab_fuzz PRIVATE locklab_studies)
target_link_options(locklab_fuzz PRIVATE -fsanitize=fuzzer)
