#include "import/files.h"

#include "common/base.h"

#include <strings.h>

typedef struct unmarked_file {
    struct aiFile base;
    FILE *stream;
    long start, end;
} unmarked_file;

static size_t read_file(struct aiFile *file, char *out, size_t size, size_t count) {
    return fread(out, size, count, ((unmarked_file *)file)->stream);
}

static size_t tell_file(struct aiFile *file) {
    return (size_t)(ftell(((unmarked_file *)file)->stream) - ((unmarked_file *)file)->start);
}

static size_t measure_file(struct aiFile *file) {
    return (size_t)(((unmarked_file *)file)->end - ((unmarked_file *)file)->start);
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    const unmarked_file *self = (unmarked_file *)file;
    const long from = origin == aiOrigin_SET   ? self->start
                      : origin == aiOrigin_END ? self->end
                                               : ftell(self->stream);
    return fseek(self->stream, from + (long)offset, SEEK_SET) == 0 ? aiReturn_SUCCESS
                                                                   : aiReturn_FAILURE;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *path, const char *mode) {
    (void)mode;
    FILE *stream = fopen(path, "rb");
    char mark[4] = "";
    if (!stream)
        return NULL;
    unmarked_file *file = allocate(1, sizeof *file);
    *file = (unmarked_file){{read_file, NULL, tell_file, measure_file, seek_file}, stream};
    const char *extension = strrchr(path, '.');
    /* Any other file is a glTF buffer, which may start with any bytes. */
    const bool text =
        strcmp(path, io->UserData) == 0 || (extension && strcasecmp(extension, ".mtl") == 0);
    if (text && fread(mark, 1, 3, stream) == 3 && strcmp(mark, "\xef\xbb\xbf") == 0)
        file->start = 3;
    if (strncmp(mark, "\xff\xfe", 2) == 0 || strncmp(mark, "\xfe\xff", 2) == 0)
        die("Cannot load %s: it is UTF-16; save it as UTF-8.", path);
    file->end = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : 0;
    seek_file(&file->base, 0, aiOrigin_SET);
    return &file->base;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    (void)fclose(((unmarked_file *)file)->stream);
    free(file);
}

struct aiFileIO plain_text_files(const char *model) {
    return (struct aiFileIO){open_file, close_file, (char *)model};
}
