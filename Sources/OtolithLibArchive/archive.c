#define _GNU_SOURCE
#include "otolith_libarchive.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>

/* From archive.h. */
enum { END = 1, WARNING = -20, FORMAT_RAW = 0x90000 };

#define FUNCTIONS(F)                                   \
    F(void *, read_new, void)                          \
    F(int, read_support_filter_gzip, void *)           \
    F(int, read_support_format_zip, void *)            \
    F(int, read_support_format_tar, void *)            \
    F(int, read_support_format_raw, void *)            \
    F(int, read_open_fd, void *, int, size_t)          \
    F(int, read_next_header, void *, void **)          \
    F(ssize_t, read_data, void *, void *, size_t)      \
    F(int, read_free, void *)                          \
    F(int, format, void *)                             \
    F(const char *, error_string, void *)              \
    F(const char *, entry_pathname, void *)            \
    F(int64_t, entry_size, void *)                     \
    F(mode_t, entry_filetype, void *)

struct otolith_archive {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
    FUNCTIONS(DECLARE)
    void *handle;
    bool is_open;
    /* libarchive gives no name that the thread's locale cannot spell. */
    locale_t utf8, before;
};

struct otolith_archive *otolith_archive_open(int descriptor) {
    void *library = dlopen("libarchive.so.13", RTLD_NOW | RTLD_LOCAL);
    struct otolith_archive *self = library ? calloc(1, sizeof *self) : NULL;
    if (!self) return NULL;
#define RESOLVE(result, name, ...) (self->name = (result(*)(__VA_ARGS__))dlsym(library, "archive_" #name)) &&
    if (!(FUNCTIONS(RESOLVE)(self->handle = self->read_new()))) return free(self), NULL;
    self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    self->before = uselocale(self->utf8);
    self->read_support_filter_gzip(self->handle);
    self->read_support_format_zip(self->handle);
    self->read_support_format_tar(self->handle);
    self->read_support_format_raw(self->handle);
    self->is_open = self->read_open_fd(self->handle, descriptor, 1 << 16) == 0;
    return self;
}

void otolith_archive_close(struct otolith_archive *self) {
    self->read_free(self->handle);
    uselocale(self->before);
    if (self->utf8) freelocale(self->utf8);
    free(self);
}

int otolith_archive_next(struct otolith_archive *self, struct otolith_archive_member *member) {
    void *entry;
    if (!self->is_open) return -1;
    int result = self->read_next_header(self->handle, &entry);
    if (result != 0 && result != WARNING) return result == END ? 0 : -1;
    const char *name = self->entry_pathname(entry);
    member->name = self->format(self->handle) == FORMAT_RAW ? NULL : name ? name : "unnamed.csv";
    member->size = self->entry_size(entry);
    member->is_file = self->entry_filetype(entry) == S_IFREG;
    return 1;
}

ssize_t otolith_archive_read(struct otolith_archive *self, void *bytes, size_t size) {
    return self->read_data(self->handle, bytes, size);
}

const char *otolith_archive_error(struct otolith_archive *self) {
    const char *text = self->error_string(self->handle);
    return text ? text : "it is damaged";
}
