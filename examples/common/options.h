/* Command lines. */
#ifndef EXAMPLES_OPTIONS_H
#define EXAMPLES_OPTIONS_H

#include "common/base.h"

/* One of the three pointers is set. A list ends with a null name. */
typedef struct option {
    const char *name, *argument, *help;
    bool *flag;
    const char **text;
    uint64_t *number;
    uint64_t least, most;
} option;

/* Answers --help, and stops with a message at anything unknown. `more` may be null. */
void options_parse(int argc, char **argv, const char *about, const option *list,
                   const option *more);

/* Reads the argument of --size. */
void options_size(const char *text, int *width, int *height);

#endif
