/* Checks a model's geometry, and copies arrays into a source's arenas. */
#ifndef MYR_SCENE_GEOMETRY_H
#define MYR_SCENE_GEOMETRY_H

#include "scene/shape.h"

/* `index_count` is how many indices a part may refer to. Changes MYR_STATE_COPY. */
myr_result myr_geometry_check(myr_device *device, const myr_geometry *geometry, myr_source_key *key,
                              size_t *index_count);
myr_result myr_geometry_check_part(myr_env *env, const myr_geometry *geometry, size_t index_count,
                                   const myr_part *part);

/* Of the first attribute. */
myr_result myr_geometry_measure(myr_env *env, const myr_geometry *geometry, myr_bounds *bounds);

/* Copies the arrays to shape->source, packs the small parts, and points the parts' meshes, which
 * hold the host's ranges, at the copies. Changes MYR_STATE_COPY. */
myr_result myr_geometry_upload(myr_device *device, const myr_geometry *geometry, myr_shape *shape);

#endif
