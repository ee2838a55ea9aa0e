/* Each group is the file test_NAME.c. */
#ifndef TESTS_GROUPS_H
#define TESTS_GROUPS_H

#define TEST_GROUPS(GROUP)                                                                         \
    GROUP(bounds)                                                                                  \
    GROUP(counts)                                                                                  \
    GROUP(many_sets)                                                                               \
    GROUP(promise)                                                                                 \
    GROUP(shaders)                                                                                 \
    GROUP(errors)                                                                                  \
    GROUP(host)                                                                                    \
    GROUP(occlusion)                                                                               \
    GROUP(lod)                                                                                     \
    GROUP(sharing)                                                                                 \
    GROUP(in_flight)                                                                               \
    GROUP(programs)                                                                                \
    GROUP(streaming)                                                                               \
    GROUP(edits) GROUP(queries) GROUP(gpu_written) GROUP(robustness) GROUP(scatter) GROUP(grass)

#define DECLARE_GROUP(name) int test_##name(void);
TEST_GROUPS(DECLARE_GROUP)

#endif
