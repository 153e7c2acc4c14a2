/* The library's version. */
#include <freshet/core.h>

const char *fr_version(void)
{
    return FRESHET_VERSION;
}
