/* Copies a static library, and lets the linker drop those of its functions that nothing calls.
 *
 * Swift's standard library marks every public function SHF_GNU_RETAIN, in case a debugger or a
 * plug-in looks it up. libotolith exports none of them, and the unused ones are nearly 1 MB.
 * Usage: unpin FROM.a TO.a */
#include <ar.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1 << 21)
#endif

/* Members are aligned to two bytes only, so headers are copied out and back. */
static void unpin(char *object, size_t size) {
    ElfW(Ehdr) file;
    ElfW(Shdr) section;
    if (size < sizeof file || memcmp(object, ELFMAG, SELFMAG) != 0) return;
    memcpy(&file, object, sizeof file);
    if (file.e_shentsize != sizeof section) return;
    for (size_t index = 0; index < file.e_shnum; index++) {
        char *place = object + file.e_shoff + index * sizeof section;
        memcpy(&section, place, sizeof section);
        if (section.sh_flags & SHF_EXECINSTR) section.sh_flags &= ~SHF_GNU_RETAIN;
        memcpy(place, &section, sizeof section);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: unpin FROM.a TO.a\n", stderr), 2;
    FILE *from = fopen(argv[1], "rb");
    if (!from || fseek(from, 0, SEEK_END) != 0) return perror(argv[1]), 1;
    size_t size = (size_t)ftell(from);
    char *archive = malloc(size);
    rewind(from);
    if (!archive || fread(archive, 1, size, from) != size) return perror(argv[1]), 1;

    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
        size_t length = strtoul(((struct ar_hdr *)(archive + at))->ar_size, NULL, 10);
        at += sizeof(struct ar_hdr);
        unpin(archive + at, length);
        at += length + length % 2;
    }

    FILE *to = fopen(argv[2], "wb");
    if (!to || fwrite(archive, 1, size, to) != size || fclose(to) != 0) return perror(argv[2]), 1;
    return 0;
}
