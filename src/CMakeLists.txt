find_path(MYRIAD_CGLM_INCLUDE cglm/cglm.h)
if(NOT MYRIAD_CGLM_INCLUDE)
  message(FATAL_ERROR "Myriad needs cglm's headers: `apt install libcglm-dev`, or get them from "
                      "github.com/recp/cglm and set MYRIAD_CGLM_INCLUDE to its include folder.")
endif()

set(glad "${CMAKE_CURRENT_BINARY_DIR}/glad")
myriad_generate_glad("${glad}" 4.3 GL_ARB_clip_control,GL_ARB_query_buffer_object --mx)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(myriad STATIC ${sources} "${glad}/src/gl.c" "${glad}/include/glad/gl.h")
add_library(myriad::myriad ALIAS myriad)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${MYRIAD_WARNINGS}")
set_target_properties(myriad PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                        ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_include_directories(myriad
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>
  PRIVATE . "${PROJECT_SOURCE_DIR}/shaders")
target_include_directories(myriad SYSTEM PRIVATE "${glad}/include" "${MYRIAD_CGLM_INCLUDE}")
# The host may have a glad of its own, and under LTO even type names meet.
target_compile_definitions(myriad PRIVATE
  GladGLContext=myr_gl gladLoadGLContext=myr_load_gl gladLoadGLContextUserPtr=myr_load_gl_with
  CGLM_ALL_UNALIGNED)
if(NOT MSVC)
  target_compile_definitions(myriad PRIVATE _DEFAULT_SOURCE)
  target_compile_options(myriad PRIVATE -fno-math-errno)
  target_link_libraries(myriad PRIVATE m)
endif()

myriad_embed_shaders(myriad "${PROJECT_SOURCE_DIR}/shaders" myr_shaders.h myr_
  patch.comp anchor.comp cull/classify.comp cull/scatter.comp cull/pyramid.comp
  grass/brush.comp host/vertex.glsl host/fragment.glsl host/compute.glsl)
myriad_embed_shaders(myriad "${PROJECT_SOURCE_DIR}/shaders" myr_grass_shaders.h myr_
  grass/blade.glsl grass/grass.vert grass/grass.frag grass/sow.comp grass/trample.comp)
