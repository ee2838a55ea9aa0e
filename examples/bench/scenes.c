#include "bench/bench.h"

#include "import/import.h"

#include <errno.h>

static void fill_cube(scene *world, rng *random, float half, float clearing) {
    for (size_t i = 0; i < world->count; i++) {
        thing *cube = &world->things[i];
        do {
            for (int k = 0; k < 3; k++)
                cube->position[k] = random_between(random, -half, half);
        } while (glm_vec3_norm(cube->position) < clearing);
        random_rotation(random, cube->rotation);
        random_color(random, cube->color);
        cube->scale = 1;
    }
}

static void make_sparse(scene *world, rng *random) {
    fill_cube(world, random, 1024, 0);
}

static void make_dense(scene *world, rng *random) {
    fill_cube(world, random, 100, 6);
}

static void make_meadow(scene *world, rng *random) {
    mesh *blade = world->meshes;
    mesh_free(blade);
    for (int k = 0; k < 3; k++)
        mesh_add_vertex(blade,
                        (vertex){{(const float[]){-0.03f, 0.03f, 0}[k], k == 2 ? 0.6f : 0, 0},
                                 .normal = {0, 1, 0}});
    mesh_add_triangle(blade, 0, 1, 2);
    mesh_end_part(blade, 0, 0, 0);
    for (size_t i = 0; i < world->count; i++) {
        const float x = random_between(random, -250, 250), z = random_between(random, -250, 250);
        world->things[i] = (thing){{x, 0, z}, {0, 0, 0, 1}, 1, {70, 200, 60, 255}};
    }
    glm_vec3_copy((vec3){0, 2, 0}, world->eye);
    glm_vec3_copy((vec3){6, -2, -10}, world->forward);
    world->far = 250;
    world->two_sided = true;
}

static void make_forest(scene *world, rng *random) {
    const hills land = hills_create(257, 4000, 40, 500, random->state);
    mesh_free(world->meshes);
    world->mesh_count = world->set_count = 8;
    world->meshes = reallocate(world->meshes, world->mesh_count, sizeof(mesh));
    for (uint32_t kind = 0; kind < world->mesh_count; kind++)
        world->meshes[kind] = tree_create(kind, false);
    hills_scatter(&land, random, world->things, world->count);
    hills_summit(&land, 800, world->eye);
    world->eye[1] += 2;
    world->ground = hills_mesh(&land);
    world->ground_array = mesh_vertex_array(&world->ground);
    free(land.heights);
}

static void make_city(scene *world, rng *random) {
    fill_cube(world, random, 1, 0);
    for (size_t i = 0; i < world->count; i++) {
        rng block = {random_bits(random) % 300};
        const float size = random_between(&block, 8, 60);
        for (int k = 0; k < 3; k++)
            world->things[i].position[k] = world->things[i].position[k] * size +
                                           (k == 1 ? 0 : random_between(&block, -3000, 3000));
    }
    world->eye[1] = 100;
}

static void make_line(scene *world, rng *random) {
    make_sparse(world, random);
    for (size_t i = 0; i < world->count; i++) {
        float *position = world->things[i].position;
        glm_vec3_copy((vec3){position[0] * 20, position[0] * 0.5f, -200}, position);
    }
}

static void make_planet(scene *world, rng *random) {
    make_sparse(world, random);
    for (size_t i = 0; i < world->count; i++) {
        glm_vec3_scale_as(world->things[i].position, 1500, world->things[i].position);
        world->things[i].position[1] -= 1520;
    }
}

/* Five orders of magnitude, with ten times fewer at each. */
static void make_sizes(scene *world, rng *random) {
    make_sparse(world, random);
    for (size_t i = 0; i < world->count; i++)
        world->things[i].scale = 0.003f / random_between(random, 1e-5f, 1);
}

static void make_outlier(scene *world, rng *random) {
    make_sparse(world, random);
    world->things[world->count / 2].position[0] = 1e9f;
}

static void make_all_visible(scene *world, rng *random) {
    fill_cube(world, random, 200, 0);
    world->eye[2] = 700;
}

/* A shell around the camera: no cube hides another, and each covers a few pixels. */
static void make_unhidden(scene *world, rng *random) {
    make_sparse(world, random);
    for (size_t i = 0; i < world->count; i++) {
        glm_vec3_scale_as(world->things[i].position, 900, world->things[i].position);
        world->things[i].scale = 2;
    }
}

static void make_none_visible(scene *world, rng *random) {
    make_sparse(world, random);
    world->eye[1] = 5000;
}

static int by_x(const void *a, const void *b) {
    const float first = ((const thing *)a)->position[0], second = ((const thing *)b)->position[0];
    return (first > second) - (first < second);
}

static void make_sorted(scene *world, rng *random) {
    make_sparse(world, random);
    qsort(world->things, world->count, sizeof *world->things, by_x);
}

static void make_teleport(scene *world, rng *random) {
    make_sparse(world, random);
    world->jump = 800;
}

static void spread_over_sets(scene *world, rng *random, uint32_t sets, uint32_t materials) {
    make_sparse(world, random);
    world->mesh_count = world->set_count = sets;
    world->materials = materials;
    world->meshes = reallocate(world->meshes, sets, sizeof(mesh));
    for (uint32_t m = 1; m < sets; m++) {
        world->meshes[m] = mesh_cube();
        world->meshes[m].parts->material = m % materials;
    }
}

static void make_sets_100(scene *world, rng *random) {
    spread_over_sets(world, random, 100, 1);
}

static void make_sets_5000(scene *world, rng *random) {
    spread_over_sets(world, random, 5000, 1);
}

static void make_materials(scene *world, rng *random) {
    spread_over_sets(world, random, 5000, 200);
}

/* Each set keeps to a place of its own, as streamed tiles do. */
static void make_tiles(scene *world, rng *random) {
    make_sets_5000(world, random);
    for (uint32_t set = 0; set < world->set_count; set++) {
        const thing first = world->things[set_start(world, set) % world->count];
        for (size_t i = set_start(world, set); i < set_start(world, set + 1); i++)
            for (int k = 0; k < 3; k++)
                world->things[i].position[k] = first.position[k] + random_between(random, -60, 60);
    }
}

static void make_heavy(scene *world, rng *random) {
    fill_cube(world, random, 100, 6);
    mesh_free(world->meshes);
    world->meshes[0] = mesh_sphere(158);
}

static void make_triangles(scene *world, rng *random) {
    make_sparse(world, random);
    world->meshes->index_count = world->meshes->parts->index_count = 3;
    world->two_sided = true;
}

static void make_views(scene *world, rng *random) {
    make_sparse(world, random);
    world->more_views = MOST_VIEWS - 1;
}

static void make_trickle(scene *world, rng *random) {
    make_sparse(world, random);
    world->trickles = true;
}

/* As one part, because the baselines draw no more. */
static void use_model(scene *world, const char *path) {
    const imported model = import_model(path);
    mesh_free(world->meshes);
    *world->meshes = model.shape;
    *world->meshes->parts = (myr_part){.index_count = model.shape.index_count};
    world->meshes->part_count = world->meshes->lods->part_count = 1;
    free(model.materials);
}

static void read_file(scene *world, const char *path) {
    enum { RECORD = 7 * sizeof(float) };
    FILE *file = fopen(path, "rb");
    if (!file)
        die("Cannot open %s: %s.", path, strerror(errno));
    rng random = {1};
    size_t got = 0;
    float values[7];
    for (world->count = 0; (got = fread(values, 1, RECORD, file)) == RECORD; world->count++) {
        if ((world->count & (world->count - 1)) == 0)
            world->things = reallocate(world->things, 2 * world->count + 1, sizeof(thing));
        thing *cube = &world->things[world->count];
        memcpy(cube->position, values, sizeof cube->position);
        memcpy(cube->rotation, values + 3, sizeof cube->rotation);
        cube->scale = 1;
        random_color(&random, cube->color);
    }
    if (ferror(file))
        die("Cannot read %s: %s.", path, strerror(errno));
    if (got > 0 || world->count == 0)
        die("%s has %zu bytes: give 28 an instance, as 7 binary float32 (position, quaternion "
            "xyzw).",
            path, world->count * RECORD + got);
    (void)fclose(file);
}

scene scene_create(const char *name, const settings *options) {
    enum { MILLION = 1 << 20 };
    static const struct {
        const char *name;
        void (*make)(scene *, rng *);
        size_t count;
    } kinds[] = {
        {"sparse", make_sparse, MILLION},
        {"dense", make_dense, MILLION},
        {"huge", make_sparse, 1 << 24},
        {"meadow", make_meadow, 1 << 23},
        {"forest", make_forest, MILLION},
        {"hundred", make_dense, 100},
        {"ten-thousand", make_dense, 10000},
        {"city", make_city, MILLION},
        {"line", make_line, MILLION},
        {"planet", make_planet, MILLION},
        {"sizes", make_sizes, MILLION},
        {"outlier", make_outlier, MILLION},
        {"all-visible", make_all_visible, MILLION},
        {"none-visible", make_none_visible, MILLION},
        {"unhidden", make_unhidden, MILLION},
        {"sorted", make_sorted, MILLION},
        {"teleport", make_teleport, MILLION},
        {"sets-100", make_sets_100, MILLION},
        {"sets-5000", make_sets_5000, MILLION},
        {"materials", make_materials, MILLION},
        {"tiles", make_tiles, MILLION},
        {"heavy", make_heavy, 1000},
        {"triangles", make_triangles, MILLION},
        {"views", make_views, MILLION},
        {"trickle", make_trickle, MILLION},
        {"giant", make_sparse, 100000000},
    };
    scene world = {.name = name,
                   .meshes = allocate(1, sizeof(mesh)),
                   .mesh_count = 1,
                   .set_count = 1,
                   .materials = 1,
                   .forward = {0, 0, -1},
                   .far = 1000};
    world.meshes[0] = mesh_cube();
    if (strcmp(name, "file") == 0)
        read_file(&world, options->instances);
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        if (strcmp(name, kinds[k].name) != 0)
            continue;
        world.count = options->count ? options->count : kinds[k].count;
        world.things = allocate(world.count, sizeof(thing));
        kinds[k].make(&world, &(rng){options->seed});
    }
    if (options->model)
        use_model(&world, options->model);
    return world;
}

void scene_destroy(scene *world) {
    for (uint32_t m = 0; m < world->mesh_count; m++)
        mesh_free(&world->meshes[m]);
    mesh_free(&world->ground);
    glDeleteVertexArrays(1, &world->ground_array);
    free(world->meshes);
    free(world->things);
}

camera scene_camera(const scene *world, const settings *options, uint64_t frame) {
    camera eye = {.pixels = (float)options->height / 2 / tanf(glm_rad(30))};
    rng random = {frame};
    vec3 forward;
    for (int k = 0; k < 3; k++) {
        eye.eye[k] = world->eye[k] + random_between(&random, -world->jump, world->jump);
        forward[k] = world->forward[k];
    }
    glm_vec3_rotate(forward, glm_rad(0.5f * (float)frame), GLM_YUP);
    glm_look(eye.eye, forward, GLM_YUP, eye.view);
    glm_perspective(glm_rad(60), (float)options->width / (float)options->height, 0.3f, world->far,
                    eye.projection);
    glm_mat4_mul(eye.projection, eye.view, eye.clip);
    return eye;
}

void scene_cascades(const scene *world, const camera *eye, cascade *cascades, uint32_t count) {
    if (count > 0)
        cascades_fit(eye->view[0], eye->projection[0], world->far / 4, (vec3){0.36f, 0.8f, 0.48f},
                     2048, cascades, count);
}
