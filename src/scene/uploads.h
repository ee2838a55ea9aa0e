/* Sends what has changed in a store to one block. Records and headers go apart, because each change
 * of target costs a dispatch. */
#ifndef MYR_SCENE_UPLOADS_H
#define MYR_SCENE_UPLOADS_H

#include "gpu/uploader.h"
#include "scene/blocks.h"

void myr_upload_records(myr_uploader *uploader, const myr_blocks *blocks, uint32_t block,
                        const myr_store *store);
void myr_upload_headers(myr_uploader *uploader, const myr_blocks *blocks, uint32_t block,
                        const myr_store *store);

#endif
