#include "fuzzers/driver_coverage.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNTERS_SECTION "__sancov_cntrs"

typedef struct Module {
    struct Module *next;
    char *path;
    const uint8_t *counters;
    bool *seen;
    size_t size;
} Module;

typedef struct {
    size_t loaded;            /* the objects in the process */
    unsigned long long added; /* those that have ever been loaded */
    size_t old;               /* how many at the start of the list have been looked at before */
    LIST(Module) found;
} Scan;

/* Only ever added to. A driver's threads call dlclose, perhaps under the dynamic linker's lock, so
 * a lock of ours could deadlock. */
static _Atomic(Module *) modules;
static atomic_ullong scanned;

static bool read_at(int file, void *bytes, size_t size, size_t offset) {
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* The symbols that bound the section are hidden, and section headers are not loaded. */
static bool find_section(int file, ElfW(Shdr) * section) {
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    if (!read_at(file, &header, sizeof header, 0) ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    /* Writable sections come late. */
    for (size_t i = header.e_shnum; i-- > 0;) {
        char name[sizeof COUNTERS_SECTION];
        if (!read_at(file, section, sizeof *section, header.e_shoff + i * sizeof *section) ||
            section->sh_flags & SHF_EXECINSTR)
            return false;
        if (section->sh_flags & SHF_WRITE &&
            read_at(file, name, sizeof name, names.sh_offset + section->sh_name) &&
            memcmp(name, COUNTERS_SECTION, sizeof name) == 0)
            return true;
    }
    return false;
}

/* The file may have been built again since it was loaded. */
static bool is_mapped(const struct dl_phdr_info *info, const ElfW(Shdr) * section) {
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        size_t offset = section->sh_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset <= segment->p_memsz &&
            section->sh_size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

static int count_object(struct dl_phdr_info *info, size_t size __attribute__((unused)),
                        void *context) {
    Scan *scan = context;
    scan->loaded++;
    scan->added = info->dlpi_adds;
    return scan->added == scanned;
}

static int examine_object(struct dl_phdr_info *info, size_t size __attribute__((unused)),
                          void *context) {
    Scan *scan = context;
    if (scan->old) {
        scan->old--;
        return 0;
    }
    /* The executable has no name, and its own coverage says nothing of the driver. */
    int file = open(info->dlpi_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ElfW(Shdr) section;
    if (find_section(file, &section) && is_mapped(info, &section))
        LIST_ADD(scan->found, (Module){.path = memory_copy_string(info->dlpi_name),
                                       .counters = (uint8_t *)(info->dlpi_addr + section.sh_addr),
                                       .size = section.sh_size});
    close(file);
    return 0;
}

/* Takes the path over. */
static void adopt(Module found) {
    bool is_new = true;
    for (const Module *module = modules; module; module = module->next)
        is_new &= module->counters != found.counters;
    if (!is_new || !dlopen(found.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
        free(found.path);
        return;
    }
    Module *module = memory_copy(&found, sizeof found);
    module->seen = memory_zeroed(module->size, sizeof *module->seen);
    while (!atomic_compare_exchange_weak(&modules, &module->next, module))
        continue;
}

/* Objects are listed in the order of their loading, so only the last few can be new. */
static void find_new_modules(void) {
    Scan scan = {0};
    unsigned long long before = scanned;
    if (dl_iterate_phdr(count_object, &scan))
        return;
    scan.old = scan.loaded - MIN(scan.loaded, scan.added - before);
    dl_iterate_phdr(examine_object, &scan);
    for (size_t i = 0; i < scan.found.count; i++)
        adopt(scan.found.items[i]);
    free(scan.found.items);
    scanned = scan.added;
}

/* The executable's definition comes before the C library's, for the drivers too. */
int dlclose(void *handle) {
    find_new_modules();
    return ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(handle);
}

static void note_edges(const Module *module, Edges *edges) {
    for (size_t start = 0; start < module->size; start += sizeof(uint64_t)) {
        size_t end = MIN(start + sizeof(uint64_t), module->size);
        uint64_t word = 1;
        if (end - start == sizeof word)
            memcpy(&word, module->counters + start, sizeof word);
        for (size_t i = start; word && i < end; i++) {
            if (!module->counters[i] || module->seen[i])
                continue;
            module->seen[i] = true;
            if (edges->count < MAX_EDGES)
                edges->counters[edges->count++] = &module->counters[i];
        }
    }
}

bool driver_coverage_is_present(void) {
    return modules;
}

Edges driver_coverage_new_edges(void) {
    Edges edges = {0};
    find_new_modules();
    for (const Module *module = modules; module; module = module->next)
        note_edges(module, &edges);
    return edges;
}
