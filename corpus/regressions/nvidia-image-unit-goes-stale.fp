# Wrong: an image unit loses its texture when that is first attached to a framebuffer.
# Right: Every channel has had 2 added. Attaching a texture to a framebuffer changes neither its
# contents nor its other bindings (GL 9.2.8).
fencepost 1
check end
image t0 rgba8ui 2d 8x8
gl0 launch add t0 k=1 via=compute
gl0 barrier all
gl0 check t0 via=read-pixels
gl0 barrier all
gl0 launch add t0 k=1 via=compute
end
