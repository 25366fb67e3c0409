// Fat binaries: the containers in which nvcc keeps a translation unit's PTX and machine code.
#ifndef CW_FATBIN_H
#define CW_FATBIN_H

#include "gpu_model/basics.h"
#include "gpu_model/error.h"

typedef enum cw_image_kind { CW_IMAGE_PTX = 1, CW_IMAGE_CUBIN = 2 } cw_image_kind;

typedef struct cw_image {
    char *data;      // decompressed, with a NUL after it; the caller frees it
    size_t bytes;    // of PTX, without the padding
    unsigned target; // 75 for sm_75
    char name[256];  // the source file, if nvcc recorded it; otherwise empty
} cw_image;

#define CW_FATBIN_MAGIC 0xBA55ED50U

// Takes out the image of this kind that best suits a GPU of `target`: the newest that is no newer,
// or else the oldest. If there is none, image->data is NULL. Fails if the container is damaged.
// `readable_bytes` is SIZE_MAX where only the container itself tells its length.
bool cw_fatbin_extract(const void *fatbin, size_t readable_bytes, cw_image_kind kind,
                       unsigned target, cw_image *image, cw_error *error);

#endif
