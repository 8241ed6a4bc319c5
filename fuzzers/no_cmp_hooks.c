/* libFuzzer intercepts every comparison of strings in the process, the drivers' too, to learn words
 * for its own mutators. Ours has no use for them, so the linker's --wrap sends them here. */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker names these.
void __wrap___sanitizer_weak_hook_memcmp(void);
void __wrap___sanitizer_weak_hook_strcmp(void);
void __wrap___sanitizer_weak_hook_strncmp(void);

void __wrap___sanitizer_weak_hook_memcmp(void) {
}

void __wrap___sanitizer_weak_hook_strcmp(void) {
}

void __wrap___sanitizer_weak_hook_strncmp(void) {
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
