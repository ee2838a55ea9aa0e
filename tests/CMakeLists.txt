find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c support/*.c)
add_executable(myriad_tests ${sources})
target_include_directories(myriad_tests PRIVATE .)
target_link_libraries(myriad_tests PRIVATE common PkgConfig::cmocka Threads::Threads)
myriad_add_shaders(myriad_tests "${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB groups CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
list(TRANSFORM groups REPLACE "test_(.*)\\.c" "\\1")
foreach(group IN LISTS groups)
  add_test(NAME ${group} COMMAND myriad_tests ${group})
  set_tests_properties(${group} PROPERTIES LABELS library TIMEOUT 300)
endforeach()

function(myriad_add_program_test name)
  add_test(NAME ${name}_program
           COMMAND ${ARGN} bash "${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.sh" "${PROJECT_BINARY_DIR}")
  set_tests_properties(${name}_program PROPERTIES LABELS programs TIMEOUT 400)
endfunction()

if(MYRIAD_EXAMPLES)
  foreach(name demos viewer bench symbols)
    myriad_add_program_test(${name})
  endforeach()
  myriad_add_program_test(window xvfb-run -a)
endif()
