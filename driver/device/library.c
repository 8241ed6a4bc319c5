#include "driver/device/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool library_set_address(const Call *call, const void *address) {
    memcpy(call->entry, &address, sizeof address);
    return address;
}

const void *library_address(const Call *call) {
    const void *address;
    memcpy(&address, call->entry, sizeof address);
    return address;
}

bool library_open(const char *name, Error *error) {
    return dlopen(name, RTLD_NOW | RTLD_GLOBAL) || error_set(error, 0, "%s is not installed", name);
}

bool library_load_call(const Call *call, Error *error) {
    const char *name = call_groups[call->group].library;
    if (!library_open(name, error))
        return false;
    return library_set_address(call, dlsym(RTLD_DEFAULT, call->symbol)) ||
           error_set(error, 0, "%s is too old: it has no %s", name, call->symbol);
}

bool library_load(CallGroup group, Error *error) {
    for (const Call *call = first_call; call < end_of_calls; call++)
        if (call->group == group && !library_load_call(call, error))
            return false;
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
