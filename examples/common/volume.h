/* NIfTI volumes, as pictures with a depth. */
#pragma once

#include "picture.h"

/* What a volume's file says of its place in space. */
typedef struct geometry geometry;

/* Whether a path ends in .nii or .nii.gz. */
bool is_volume(const char *path);
/* FR_F32 with the file's scaling applied, or RGB bytes. The caller frees *where with free(). */
picture read_volume(const char *path, geometry **where);

/* Both skip a NULL path. The volume is grey, and FR_U8 or FR_F32. */
void reserve_volume(const char *path);
void write_volume(const char *path, const picture *volume, const geometry *where);
