// What passes between two elements that differ by d: a weight, or with FLUX the weight times d.
// NaN fails the comparison with FAR, and so passes nothing.
#if QUADRATIC
#define FAR 1e37
#define WEIGHT(s) (rate / (1.0 + s))
#else
#define FAR 80.0
#define WEIGHT(s) (rate * exp2(-1.44269504 * s))
#endif

float edge(float d)
{
    float s = d * sharpness;
    s *= s;
#if FLUX
    return s < FAR ? WEIGHT(s) * d : 0.0;
#else
    return s < FAR ? WEIGHT(s) : 0.0;
#endif
}
