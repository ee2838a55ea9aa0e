cmake_minimum_required(VERSION 3.21)
project(myriad VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "GPU-driven instanced rendering for OpenGL 4.3")

option(MYRIAD_EXAMPLES "Build the demos and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(MYRIAD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MYRIAD_STRICT "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(NOT MSVC)
  set(MYRIAD_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                      -Wvla -Wpedantic -Wno-missing-field-initializers -Wno-missing-braces
                      $<$<BOOL:${MYRIAD_STRICT}>:-Werror>)
endif()
if(MINGW) # its isfinite() warns on every double
  list(APPEND MYRIAD_WARNINGS -Wno-float-conversion)
endif()

include(src/cmake/generate.cmake)
add_subdirectory(src "${PROJECT_BINARY_DIR}/library")

if(PROJECT_IS_TOP_LEVEL)
  include(src/cmake/install.cmake)
endif()
if(MYRIAD_EXAMPLES OR MYRIAD_TESTS)
  add_subdirectory(examples)
endif()
if(MYRIAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
