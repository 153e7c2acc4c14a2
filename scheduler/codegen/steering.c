/* The shaders that steer a run, which are the same for every graph. */
#include "scheduler/codegen/codegen.h"

#include "compare.glsl.h"
#include "control.glsl.h"
#include "list.glsl.h"
#include "review.glsl.h"

const char *fr_control_shader(void)
{
    return control_glsl;
}

const char *fr_compare_shader(arena *a, bool texels)
{
    return fr_format(a, "#version 450\n%s%s\n%s", texels ? "#define TEXELS\n" : "", review_glsl,
                     compare_glsl);
}

const char *fr_list_shader(arena *a)
{
    return fr_format(a, "#version 450\n%s\n%s", review_glsl, list_glsl);
}
