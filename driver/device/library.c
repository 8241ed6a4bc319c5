#include "driver/device/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool library_load(const char *name, const EntryPoint *entries, size_t count, Error *error) {
    if (!dlopen(name, RTLD_NOW | RTLD_GLOBAL))
        return error_set(error, 0, "%s is not installed", name);
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(RTLD_DEFAULT, entries[i].symbol);
        if (!address)
            return error_set(error, 0, "%s is too old: it has no %s", name, entries[i].symbol);
        memcpy(entries[i].pointer, &address, sizeof address);
    }
    return true;
}

static void read_build_id(const uint8_t *notes, size_t size, Library *library) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t content = at + sizeof note + ((note.n_namesz + 3U) & ~3U);
        at = content + ((note.n_descsz + 3U) & ~3U);
        if (note.n_type != NT_GNU_BUILD_ID || at > size)
            continue;
        for (size_t i = 0; i < note.n_descsz && 2 * i + 2 < sizeof library->build_id; i++)
            snprintf(library->build_id + 2 * i, 3, "%02x", notes[content + i]);
    }
}

typedef struct {
    uintptr_t address;
    Library library;
} Search;

static int visit(struct dl_phdr_info *info, size_t size __attribute__((unused)), void *context) {
    Search *search = context;
    bool inside = false;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        inside |= segment->p_type == PT_LOAD &&
                  search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz;
    }
    if (!inside)
        return 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_NOTE)
            read_build_id((const uint8_t *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr),
                          info->dlpi_phdr[i].p_memsz, &search->library);
    char *real = realpath(info->dlpi_name, NULL);
    string_copy_plain(search->library.path, sizeof search->library.path,
                      real ? real : info->dlpi_name);
    free(real);
    return 1;
}

void library_identify(const void *address, DriverInfo *driver) {
    Search search = {(uintptr_t)address};
    if (!dl_iterate_phdr(visit, &search) || driver->library_count == MAX_LIBRARIES)
        return;
    if (!driver->library_count || strcmp(driver->libraries[0].path, search.library.path) != 0)
        driver->libraries[driver->library_count++] = search.library;
}
