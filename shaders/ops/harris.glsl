// Large where the gradients in a window point two ways, and negative along an edge.
#define REAL fr_typeof(response)
REAL trace = REAL(xx) + REAL(yy);
response = REAL(xx) * REAL(yy) - REAL(xy) * REAL(xy) - REAL(k) * trace * trace;
