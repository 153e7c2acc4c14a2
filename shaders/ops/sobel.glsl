// The Sobel derivative. AT(along, across) reads the source. Subtracting first makes a flat area exactly 0.
#define SLOPE(across) (fr_typeof(o)(AT(1, across)) - fr_typeof(o)(AT(-1, across)))
o = scale * (SLOPE(-1) + SLOPE(1) + 2.0 * SLOPE(0));
