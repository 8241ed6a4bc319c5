# Wrong: an image store to a face of a cube is lost, if another level is then drawn to.
# Right: level 2 keeps what the compute shader stored. OpenGL 4.5, 7.12.2: the barrier completes the
# store, and the draw writes another level.
fencepost 1
check step
image t0 rgba16f cube 16x16 levels=3
image t2 rgba16f 2d 113x8
gl0 launch xor t2[0:2,0:1] -> t0.level2.layer1[0:2,0:1] k=1542715779 via=compute
gl0 barrier framebuffer
gl0 launch xor t2[0:1,0:2] -> t0.level1.layer1[0:1,0:2] k=2272810879 via=draw
end
