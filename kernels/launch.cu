/* The kernels of `launch` steps. Surfaces carry raw bits, so one kernel serves every format. */
#include "kernels/launch_arguments.h"

template <typename Element> __device__ Element apply(Element value, const LaunchArguments &launch) {
    return Element(launch.is_xor ? value ^ launch.constant : value + launch.constant);
}

template <typename Element>
__device__ void on_element(const void *source, void *target, int i, const LaunchArguments &launch) {
    static_cast<Element *>(target)[launch.target_x + i] =
        apply(static_cast<const Element *>(source)[launch.source_x + i], launch);
}

extern "C" __global__ void on_buffer(const void *source, void *target, LaunchArguments launch) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= launch.width)
        return;
    if (launch.operand_size == 1)
        on_element<uint8_t>(source, target, i, launch);
    else if (launch.operand_size == 2)
        on_element<uint16_t>(source, target, i, launch);
    else
        on_element<uint32_t>(source, target, i, launch);
}

template <typename Channel, typename Texel>
__device__ void on_channels(Texel &texel, const LaunchArguments &launch) {
    for (unsigned i = 0; i + sizeof(Channel) <= sizeof(Texel); i += sizeof(Channel)) {
        Channel channel;
        memcpy(&channel, reinterpret_cast<char *>(&texel) + i, sizeof channel);
        channel = apply(channel, launch);
        memcpy(reinterpret_cast<char *>(&texel) + i, &channel, sizeof channel);
    }
}

template <typename Texel> __device__ Texel *place_in(const LaunchImage &image, int x, int y) {
    return reinterpret_cast<Texel *>(image.address + y * image.pitch) + x;
}

template <typename Texel> __device__ Texel load(const LaunchImage &image, int x, int y) {
    if (image.pitch)
        return *place_in<Texel>(image, x, y);
    return image.slice ? surf3Dread<Texel>(image.surface, x * sizeof(Texel), y, image.slice - 1)
                       : surf2Dread<Texel>(image.surface, x * sizeof(Texel), y);
}

/* The texture reads as integers, and its coordinates are not normalized. */
template <typename Texel>
__device__ Texel sample(const LaunchImage &image, int x, int y, const LaunchArguments &launch) {
    uint4 color =
        tex2D<uint4>(image.texture, launch.source_x + x * int(image.width) / launch.width + 0.5f,
                     launch.source_y + y * int(image.height) / launch.height + 0.5f);
    const uint32_t channels[] = {color.x, color.y, color.z, color.w};
    uint8_t bytes[sizeof(Texel)];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = uint8_t(channels[image.channel + i / launch.operand_size] >>
                           i % launch.operand_size * 8);
    Texel texel;
    memcpy(&texel, bytes, sizeof texel);
    return texel;
}

template <typename Texel>
__device__ void store(const LaunchImage &image, int x, int y, Texel texel) {
    if (image.pitch)
        *place_in<Texel>(image, x, y) = texel;
    else if (image.slice)
        surf3Dwrite(texel, image.surface, x * sizeof(Texel), y, image.slice - 1);
    else
        surf2Dwrite(texel, image.surface, x * sizeof(Texel), y);
}

template <typename Texel>
__device__ void on_texel(const LaunchImage &source, const LaunchImage &target, int x, int y,
                         const LaunchArguments &launch) {
    Texel texel = source.texture ? sample<Texel>(source, x, y, launch)
                                 : load<Texel>(source, launch.source_x + x, launch.source_y + y);
    if (launch.operand_size == 1)
        on_channels<uint8_t>(texel, launch);
    else if (launch.operand_size == 2)
        on_channels<uint16_t>(texel, launch);
    else
        on_channels<uint32_t>(texel, launch);
    store(target, launch.target_x + x, launch.target_y + y, texel);
}

extern "C" __global__ void on_image(LaunchImage source, LaunchImage target,
                                    LaunchArguments launch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= launch.width || y >= launch.height)
        return;
    switch (launch.texel_size) {
    case 1:
        return on_texel<uint8_t>(source, target, x, y, launch);
    case 2:
        return on_texel<uint16_t>(source, target, x, y, launch);
    case 4:
        return on_texel<uint32_t>(source, target, x, y, launch);
    case 8:
        return on_texel<uint2>(source, target, x, y, launch);
    default:
        return on_texel<uint4>(source, target, x, y, launch);
    }
}
