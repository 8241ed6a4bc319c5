# CUDA's texture objects, pitches, pools, graphs, host functions and other contexts' events.
fencepost 1
timeline cu1 context=1
buffer own 4096 on=cu0
buffer pixels 256 bridge=cuda-gl setup=write-discard on=gl0,cu0
buffer placed 64 bridge=opaque-fd offset=4096 on=gl0,cu0
image  source rgba8 2d 8x8 bridge=cuda-gl flag=register-read-only on=gl0,cu0
image  plane r8 2d 4x4 on=cu0
cu0 fill    own via=recreate
cu0 fill    own[16:80] via=host-function
cu0 acquire source with=next
cu0 acquire pixels
cu0 launch  add source -> plane channel=2 via=sample churn=graph
cu0 copy    plane -> own[128:132,4@64] via=pack
cu0 copy    own[0:256] -> pixels churn=graph
cu0 release source with=next
cu0 release pixels
gl0 check   pixels
gl0 signal  out via=semaphore list=placed
cu0 wait    out
cu0 launch  add placed
cu0 signal  done
cu1 wait    done
cu1 finish
end
