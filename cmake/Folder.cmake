# The files of each subfolder are compiled as one. That halves the build, and lets the parts inline into
# each other.
function(locklab_compile_by_subfolder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LOCKLAB_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# One target for each folder. Its include path holds a link to that folder alone, so an #include of a folder
# that it does not use fails to compile.
function(locklab_folder folder)
  cmake_parse_arguments(ARG "PROGRAM" "" "EXCEPT;USES;LIBRARIES" ${ARGN})
  string(REPLACE / _ target locklab_${folder})
  cmake_path(GET folder PARENT_PATH parent)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(TRANSFORM ARG_EXCEPT PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
  list(REMOVE_ITEM sources ${ARG_EXCEPT})
  if(ARG_PROGRAM)
    add_executable(${target} ${sources})
  else()
    add_library(${target} STATIC ${sources})
  endif()

  set(include_root ${PROJECT_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${include_root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(${target} PUBLIC cxx_std_20)

  list(TRANSFORM ARG_USES REPLACE / _)
  list(TRANSFORM ARG_USES PREPEND locklab_)
  target_link_libraries(${target} PUBLIC ${ARG_USES} ${ARG_LIBRARIES})

  locklab_compile_by_subfolder(${target} ${sources})
endfunction()
