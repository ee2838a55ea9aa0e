# Run with -P. Resolves each shader's #include lines, writes the whole text to OUTPUT_DIR for
# validators, and embeds it under its file name, after PREFIX, in OUTPUT_DIR/HEADER.

cmake_policy(VERSION 3.21)

function(expand file result)
  file(READ "${SOURCE_DIR}/${file}" text)
  while(text MATCHES "#include \"([a-z_./]+)\"\n")
    set(line "${CMAKE_MATCH_0}")
    set(name "${CMAKE_MATCH_1}")
    set(included "")
    if(NOT name IN_LIST seen)
      list(APPEND seen "${name}")
      expand("${name}" included)
    endif()
    string(REPLACE "${line}" "${included}" text "${text}")
  endwhile()
  set(seen "${seen}" PARENT_SCOPE)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

string(REPLACE "," ";" SHADERS "${SHADERS}")
set(header "/* Generated from the shaders. */\n")
foreach(shader IN LISTS SHADERS)
  set(seen "")
  expand("${shader}" text)
  string(REPLACE "#include <stdint.h>\n" "" text "${text}")
  cmake_path(GET shader FILENAME shader)
  file(WRITE "${OUTPUT_DIR}/${shader}" "${text}")
  # Comments would only give the driver more to read.
  string(REGEX REPLACE "//[^\n]*|/\\*([^*]|\\*[^/])*\\*/" "" text "${text}")
  # Numbers, because MSVC limits the length of a string literal.
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  string(MAKE_C_IDENTIFIER "${PREFIX}${shader}" name)
  string(APPEND header "static const char ${name}[] = {\n${bytes}0};\n")
endforeach()
file(WRITE "${OUTPUT_DIR}/${HEADER}" "${header}")
