/* The first form of pmlseg. */
#pragma once

/* Checks a small case against known values, and then times a random image. */
void run_classic(int width, int height, int iterations);
