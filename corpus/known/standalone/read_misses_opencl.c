/* cc read_misses_opencl.c -lepoxy -lX11 -lOpenCL
 * A shader writes a buffer, which GL maps and reads. OpenCL then acquires it, fills it with 2s,
 * releases it and finishes. GL binds it and maps it again, and must see the 2s. */
#include "sharing.h"

static GLubyte map_first_byte(void) {
    if (getenv("GET")) return read_first_byte();
    const GLubyte *bytes = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, GL_MAP_READ_BIT);
    require(bytes != NULL, "glMapBufferRange");
    GLubyte first = bytes[0];
    glUnmapBuffer(GL_COPY_WRITE_BUFFER);
    glFinish();
    return first;
}

int main(int c, char **v) { int m = atoi(v[1]);
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(std430, binding = 0) buffer Block { uint word; };\n"
                         "void main() { word = 1u; }\n";
    const GLubyte two = 2;
    cl_int status = 0;
    cl_device_id gpu = find_opencl_gpu();
    cl_context context = start_sharing(gpu);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, gpu, NULL, &status);
    GLuint buffer = new_buffer();
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffer, &status);
    require(!status, "clCreateFromGLBuffer");
    for (int i = 0; i < (m & 4 ? 4 : 0); i++) map_first_byte();
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    if (m & 2) map_first_byte();
    glFinish();
    clEnqueueAcquireGLObjects(queue, 1, &shared, 0, NULL, NULL);
    if (m & 1) { GLuint t, f; char px[4096]; glGenTextures(1,&t); glBindTexture(GL_TEXTURE_2D,t); glTexStorage2D(GL_TEXTURE_2D,1,GL_RG16I,65,3); glGenFramebuffers(1,&f); glBindFramebuffer(GL_READ_FRAMEBUFFER,f); glFramebufferTexture2D(GL_READ_FRAMEBUFFER,GL_COLOR_ATTACHMENT0,GL_TEXTURE_2D,t,0); glReadPixels(0,0,65,3,GL_RG_INTEGER,GL_SHORT,px); glFinish(); }
    clEnqueueFillBuffer(queue, shared, &two, 1, 0, BUFFER_SIZE, 0, NULL, NULL);
    clEnqueueReleaseGLObjects(queue, 1, &shared, 0, NULL, NULL);
    require(!clFinish(queue), "clFinish");
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    return verdict(two, map_first_byte());
}
