#ifndef CONSUMER_PLUGIN_H
#define CONSUMER_PLUGIN_H

#ifdef __cplusplus
extern "C" {
#endif

/* Culls one instance in view and one behind it, and returns how many were kept; or -1. */
int count_visible(void);

#ifdef __cplusplus
}
#endif

#endif
