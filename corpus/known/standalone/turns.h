/* A buffer that GL imports from Vulkan, and passes to it and back through semaphores that list it.
 */
#pragma once

#include "exports.h"

static VkSemaphore exported[2];
static GLuint semaphores[2];

static inline void pass_buffer(VkCommandBuffer commands, uint32_t from, uint32_t to) {
    VkBufferMemoryBarrier barrier = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                     NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     from,
                                     to,
                                     exported_buffer,
                                     0,
                                     VK_WHOLE_SIZE};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 1, &barrier, 0, NULL);
}

static inline void fill_in_vulkan(VkSemaphore wait, VkSemaphore signal, uint32_t value) {
    VkQueue queue = NULL;
    VkCommandPool pool = NULL;
    VkCommandBuffer commands = NULL;
    vkGetDeviceQueue(device, 0, 0, &queue);
    vkCreateCommandPool(device,
                        &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
                        NULL, &pool);
    vkAllocateCommandBuffers(
        device,
        &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = pool, .commandBufferCount = 1},
        &commands);
    vkBeginCommandBuffer(commands,
                         &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    pass_buffer(commands, VK_QUEUE_FAMILY_EXTERNAL, 0);
    vkCmdFillBuffer(commands, exported_buffer, 0, VK_WHOLE_SIZE, value);
    pass_buffer(commands, 0, VK_QUEUE_FAMILY_EXTERNAL);
    vkEndCommandBuffer(commands);
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo submit = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &wait, &stage, 1, &commands, 1, &signal};
    require(!vkQueueSubmit(queue, 1, &submit, NULL) && !vkQueueWaitIdle(queue), "vkQueueSubmit");
}

/* It holds zeros, and is bound to GL_COPY_WRITE_BUFFER. */
static inline GLuint import_buffer(void) {
    static const GLubyte zeros[BUFFER_SIZE];
    GLuint memory = 0;
    GLuint buffer = 0;
    enter_new_context(true);
    start_vulkan();
    glGenSemaphoresEXT(2, semaphores);
    for (int i = 0; i < 2; i++)
        glImportSemaphoreFdEXT(semaphores[i], GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                               export_semaphore(&exported[i]));
    glCreateMemoryObjectsEXT(1, &memory);
    glImportMemoryFdEXT(memory, MEMORY_SIZE, GL_HANDLE_TYPE_OPAQUE_FD_EXT, export_memory());
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferStorageMemEXT(GL_COPY_WRITE_BUFFER, BUFFER_SIZE, memory, 0);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, zeros);
    return buffer;
}

static inline void let_vulkan_fill(GLuint buffer, uint32_t value) {
    glSignalSemaphoreEXT(semaphores[0], 1, &buffer, 0, NULL, NULL);
    fill_in_vulkan(exported[0], exported[1], value);
    glWaitSemaphoreEXT(semaphores[1], 1, &buffer, 0, NULL, NULL);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
}
