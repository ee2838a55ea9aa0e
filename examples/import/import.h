/* Model files, through assimp. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "common/stage.h"

typedef struct imported_material {
    GLuint texture;
    bool two_sided, cut_out;
} imported_material;

typedef struct imported {
    mesh shape;
    imported_material *materials;
    uint32_t material_count;
} imported;

/* Whatever its units, it ends up a few metres across and standing on its pivot. Stops the program,
 * with the cause, if the file is broken. */
imported import_model(const char *path);

#endif
