find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(egl REQUIRED IMPORTED_TARGET egl)
find_package(glfw3 REQUIRED)
find_package(meshoptimizer REQUIRED)

set(glad "${CMAKE_CURRENT_BINARY_DIR}/glad")
myriad_generate_glad("${glad}" 4.3 GL_ARB_clip_control,GL_ARB_query_buffer_object)
add_library(host_glad STATIC "${glad}/src/gl.c" "${glad}/include/glad/gl.h")
target_include_directories(host_glad SYSTEM PUBLIC "${glad}/include" "${MYRIAD_CGLM_INCLUDE}")

file(GLOB sources CONFIGURE_DEPENDS common/*.c)
add_library(common STATIC ${sources})
target_include_directories(common PUBLIC .)
target_compile_definitions(common PUBLIC _POSIX_C_SOURCE=200809L GLFW_INCLUDE_NONE)
target_compile_options(common PUBLIC ${MYRIAD_WARNINGS})
target_link_libraries(common PUBLIC myriad host_glad glfw PkgConfig::stb PkgConfig::egl
                                    meshoptimizer::meshoptimizer m)

# A program is a folder: its C files, and its shaders under shaders/.
function(myriad_add_shaders target folder)
  file(GLOB shaders CONFIGURE_DEPENDS RELATIVE "${folder}/shaders" "${folder}/shaders/*")
  if(shaders)
    myriad_embed_shaders(${target} "${folder}/shaders" ${target}_shaders.h "" ${shaders})
  endif()
endfunction()

function(myriad_add_example name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE common ${ARGN})
  myriad_add_shaders(${name} "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
endfunction()

myriad_add_shaders(common "${CMAKE_CURRENT_SOURCE_DIR}/common")
if(MYRIAD_EXAMPLES)
  myriad_add_example(bench)
endif()
