/* Unit vectors. Newer versions of cglm's own functions turn a short vector into zero. */
#ifndef MYR_SPACE_UNIT_H
#define MYR_SPACE_UNIT_H

#include <cglm/vec3.h>
#include <cglm/vec4.h>

/* Zero stays zero. */
static inline void myr_normalize3(vec3 vector) {
    const float length = glm_vec3_norm(vector);
    glm_vec3_scale(vector, length > 0 ? 1 / length : 0, vector);
}

/* It is not zero. */
static inline void myr_normalize4(vec4 vector) {
    glm_vec4_scale(vector, 1 / glm_vec4_norm(vector), vector);
}

#endif
