#include "common/options.h"

#include <errno.h>
#include <inttypes.h>

static void print_list(const option *list) {
    for (; list && list->name; list++) {
        char usage[64];
        (void)snprintf(usage, sizeof usage, "%s %s", list->name,
                       list->argument ? list->argument : "");
        printf("  %-22s %s\n", usage, list->help);
    }
}

static const option *find(const option *list, const char *name) {
    for (; list && list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}

static uint64_t parse_number(const option *known, const char *text) {
    char *end = NULL;
    errno = 0;
    const uint64_t value = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno || value < known->least ||
        value > known->most)
        die("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\".", known->name,
            known->least, known->most, text);
    return value;
}

void options_parse(int argc, char **argv, const char *about, const option *list,
                   const option *more) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            printf("%s\n\nOptions:\n", about);
            print_list(more);
            print_list(list);
            exit(0);
        }
        const option *known = find(more, argv[i]) ? find(more, argv[i]) : find(list, argv[i]);
        if (!known)
            die("Unknown option \"%s\": --help lists them.", argv[i]);
        if (known->flag)
            *known->flag = true;
        else if (++i == argc)
            die("%s needs %s after it.", known->name, known->argument);
        else if (known->text)
            *known->text = argv[i];
        else
            *known->number = parse_number(known, argv[i]);
    }
}

void options_size(const char *text, int *width, int *height) {
    enum { MOST = 16384 };
    char *end = NULL;
    const long across = strtol(text, &end, 10), down = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || across < 1 || down < 1 || across > MOST || down > MOST)
        die("--size takes WxH, each from 1 to %d, such as 1280x720; not \"%s\".", MOST, text);
    *width = (int)across;
    *height = (int)down;
}
