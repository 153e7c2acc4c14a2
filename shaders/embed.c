/* A build tool that turns a text file into a C string: embed INPUT OUTPUT NAME. */
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 4 || !freopen(argv[1], "rb", stdin) || !freopen(argv[2], "w", stdout)) {
        perror("embed INPUT OUTPUT NAME");
        return 1;
    }
    printf("static const char %s[] = \"", argv[3]);
    for (int c; (c = getchar()) != EOF;)
        printf(c == '\n' ? "\\%03o\"\n\"" : "\\%03o", (unsigned)c);
    printf("\";\n");
    return ferror(stdin) || fclose(stdout);
}
