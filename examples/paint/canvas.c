#include "paint/canvas.h"

#include <errno.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4096 };

static int channels_of(int map) {
    return map == MAP_COLOR ? 4 : 1;
}

static size_t bytes_of(int map) {
    return (size_t)MEADOW_MAP_SIZE * MEADOW_MAP_SIZE * (size_t)channels_of(map);
}

static void path_of(const canvas *maps, int map, const char *ending, char path[PATH_SIZE]) {
    if (snprintf(path, PATH_SIZE, "%s/%s.png%s", maps->folder,
                 (const char *[]){"density", "size", "color"}[map], ending) >= PATH_SIZE)
        die("The path of the maps is too long.");
}

void canvas_load(canvas *maps) {
    for (int map = 0; map < MAPS; map++) {
        char path[PATH_SIZE];
        int width = 0, height = 0;
        path_of(maps, map, "", path);
        if (access(path, F_OK) != 0)
            continue;
        uint8_t *texels = stbi_load(path, &width, &height, NULL, channels_of(map));
        if (!texels)
            die("Cannot load %s: %s.", path, stbi_failure_reason());
        if (width == MEADOW_MAP_SIZE && height == MEADOW_MAP_SIZE)
            memcpy(maps->maps[map].texels, texels, bytes_of(map));
        else
            stbir_resize_uint8(texels, width, height, 0, maps->maps[map].texels, MEADOW_MAP_SIZE,
                               MEADOW_MAP_SIZE, 0, channels_of(map));
        stbi_image_free(texels);
    }
}

static void write_bytes(void *file, void *bytes, int count) {
    (void)fwrite(bytes, 1, (size_t)count, file); /* ferror tells */
}

static bool write_png(const canvas *maps, int map, const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    const bool written = stbi_write_png_to_func(write_bytes, file, MEADOW_MAP_SIZE, MEADOW_MAP_SIZE,
                                                channels_of(map), maps->maps[map].texels, 0) &&
                         fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

/* All three are written beside the old ones before any takes its name. */
bool canvas_save(const canvas *maps) {
    char fresh[MAPS][PATH_SIZE], path[PATH_SIZE];
    bool saved = mkdir(maps->folder, 0777) == 0 || errno == EEXIST;
    for (int map = 0; map < MAPS; map++) {
        path_of(maps, map, ".new", fresh[map]);
        saved = saved && write_png(maps, map, fresh[map]);
    }
    for (int map = 0; saved && map < MAPS; map++) {
        path_of(maps, map, "", path);
        saved = rename(fresh[map], path) == 0;
    }
    if (!saved)
        (void)fprintf(stderr, "Cannot save the maps in %s: %s.\n", maps->folder, strerror(errno));
    for (int map = 0; !saved && map < MAPS; map++)
        unlink(fresh[map]);
    return saved;
}

void canvas_begin_stroke(canvas *maps, int map) {
    snapshot *kept = &maps->history[maps->strokes++ % UNDO_DEPTH];
    free(kept->texels);
    *kept =
        (snapshot){map, memcpy(allocate(bytes_of(map), 1), maps->maps[map].texels, bytes_of(map))};
}

bool canvas_undo(canvas *maps) {
    snapshot *kept = &maps->history[(maps->strokes + UNDO_DEPTH - 1) % UNDO_DEPTH];
    if (!kept->texels)
        return false;
    memcpy(maps->maps[kept->map].texels, kept->texels, bytes_of(kept->map));
    free(kept->texels);
    kept->texels = NULL;
    maps->strokes--;
    return true;
}
