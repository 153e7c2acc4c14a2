/* Stands in for libFuzzer in an ordinary build: gives a target each named file, and every prefix of it. */
#include "fuzz.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static uint8_t bytes[1 << 16];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        const size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        for (size_t length = 0; length <= size; length++)
            LLVMFuzzerTestOneInput(bytes, length);
    }
    return argc < 2;
}
