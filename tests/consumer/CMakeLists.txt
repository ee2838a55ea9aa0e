# A project that uses Myriad from outside: as a package, a subdirectory or a git URL.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(MYRIAD_URL)
  include(FetchContent)
  FetchContent_Declare(myriad GIT_REPOSITORY "${MYRIAD_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(myriad)
elseif(MYRIAD_FOLDER)
  add_subdirectory("${MYRIAD_FOLDER}" myriad)
else()
  find_package(myriad 0.1 REQUIRED)
endif()

execute_process(COMMAND glad --quiet --reproducible --api gl:core=4.3 --extensions=
                        --out-path "${PROJECT_BINARY_DIR}/glad" c COMMAND_ERROR_IS_FATAL ANY)
add_library(plugin SHARED plugin.c "${PROJECT_BINARY_DIR}/glad/src/gl.c")
target_include_directories(plugin PRIVATE "${PROJECT_BINARY_DIR}/glad/include")
target_link_libraries(plugin PRIVATE myriad::myriad EGL)
target_link_options(plugin PRIVATE -Wl,--no-undefined)

add_executable(in_c main.c)
target_link_libraries(in_c PRIVATE plugin)
add_executable(in_cpp main.cpp)
target_compile_options(in_cpp PRIVATE -std=c++11 -Wall -Wextra -pedantic -Werror)
target_link_libraries(in_cpp PRIVATE plugin myriad::myriad)
