# Wrong: a glTexImage2D is lost to a later copy, if a copy into the texture preceded it.
# Right: The copy reads the new texels. OpenGL ES 3.1, 2.1: commands take effect in the order in
# which they are issued.
fencepost 1
check end
profile es
timeline gl0 group=0
timeline cu0 context=0
image t0 rgba8 2d 17x16 bridge=cuda-egl on=gl0,cu0
image t1 rgba8 2d 8x5 bridge=cuda-egl on=gl0,cu0
image t2 rgba8 2d 12x32 bridge=cuda-egl on=gl0,cu0
image t3 rgba8 2d 40x32 bridge=cuda-egl on=gl0,cu0
image t4 rgba8 2d 19x7 storage=mutable on=gl0
image t5 rgba8 2d 13x8 on=cu0
gl0 check t1[4:7,1:5] via=read-pixels
gl0 copy t1 -> t4[11:19,0:5] via=copy-tex
gl0 fill t4 seed=968618 via=respecify
gl0 copy t4[2:10,0:2] -> t1[0:8,3:5] via=copy-image
gl0 fill t1[0:8,1:5] seed=440699 via=upload
gl0 finish
cu0 fill t1[5:7,1:5] value=00 via=upload
cu0 launch xor t2[3:11,31:32] -> t1[0:8,4:5] k=237 via=kernel
cu0 signal e0 via=event
cu0 wait e0 via=host
gl0 rebind t1
gl0 stall 500us via=draw
gl0 copy t4[11:19,2:7] -> t1 via=copy-image
gl0 finish
cu0 check t1[0:1,0:5] via=pack
cu0 finish via=stream
gl0 launch xor t4[0:1,2:7] -> t1[4:5,0:5] k=165 via=draw
end
