# Build-time generation: GL loaders and embedded shaders.

find_program(MYRIAD_GLAD glad)
if(NOT MYRIAD_GLAD)
  message(FATAL_ERROR "Myriad needs the glad 2 generator: `apt install python3-glad` or "
                      "`pip install glad2`, or set MYRIAD_GLAD to its path.")
endif()

# Generates DIRECTORY/src/gl.c and DIRECTORY/include. Further arguments go to glad's C generator.
function(myriad_generate_glad directory version extensions)
  add_custom_command(
    OUTPUT "${directory}/src/gl.c" "${directory}/include/glad/gl.h"
    COMMAND "${MYRIAD_GLAD}" --quiet --reproducible --api "gl:core=${version}"
            "--extensions=${extensions}" --out-path "${directory}" c ${ARGN}
    VERBATIM)
endfunction()

# Embeds the named files of SOURCE_DIR in HEADER, which TARGET can then include.
function(myriad_embed_shaders target source_dir header prefix)
  set(output_dir "${PROJECT_BINARY_DIR}/shaders/${target}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_shaders.cmake")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${source_dir}/*")
  string(REPLACE ";" "," names "${ARGN}")
  add_custom_command(
    OUTPUT "${output_dir}/${header}"
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${source_dir}" "-DOUTPUT_DIR=${output_dir}"
            "-DHEADER=${header}" "-DPREFIX=${prefix}" "-DSHADERS=${names}" -P "${script}"
    DEPENDS ${sources} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output_dir}/${header}")
  target_include_directories(${target} PRIVATE "${output_dir}")
endfunction()
