#ifndef IMPORT_FILES_H
#define IMPORT_FILES_H

#include <assimp/cfileio.h>

/* File access for assimp that begins a text after any byte order mark: its OBJ reader takes the
 * mark for part of the first line, and drops that line. */
struct aiFileIO plain_text_files(const char *model);

#endif
