/* Puts a file in the executable as a string, `const char name[]`. */
#pragma once

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" file "\"\n"          \
            ".byte 0\n.popsection")
