/* cc read_misses_import.c -lepoxy -lvulkan
 * GL reads an imported buffer, Vulkan writes a 2 into it, and GL reads it again. It must see that.
 */
#include "turns.h"

int main(void) {
    GLuint buffer = import_buffer();
    read_first_byte();
    let_vulkan_fill(buffer, 2);
    return verdict(2, read_first_byte());
}
