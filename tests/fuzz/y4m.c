/* A video's header is refused, or describes planes that are not empty and exactly fill a frame. */
#include "fuzz.h"

#include "y4m_header.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    y4m_format format;
    if (y4m_parse_header((const char *)data, size, &format))
        return 0;
    if (format.planes < 1 || format.planes > Y4M_MOST_PLANES || format.bits < 8 || format.bits > 16)
        abort();
    size_t bytes = 0;
    for (int i = 0; i < format.planes; i++) {
        const int width = format.width[i], height = format.height[i];
        if (width < 1 || width > Y4M_MOST_SIDE || height < 1 || height > Y4M_MOST_SIDE ||
            format.offset[i] != bytes)
            abort();
        bytes += (size_t)width * (size_t)height * (format.bits > 8 ? 2 : 1);
    }
    if (bytes != format.frame_bytes)
        abort();
    return 0;
}
