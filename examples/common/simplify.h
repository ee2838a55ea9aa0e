/* LODs through meshoptimizer. */
#ifndef EXAMPLES_SIMPLIFY_H
#define EXAMPLES_SIMPLIFY_H

#include "common/mesh.h"

/* Adds coarser LODs to a mesh that has one, for as long as they get smaller. */
void mesh_add_lods(mesh *shape);

#endif
