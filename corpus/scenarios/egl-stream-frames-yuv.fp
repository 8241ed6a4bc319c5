# A CUDA producer presents ten planar YUV 4:2:0 frames as arrays and ten as pitched memory, and takes
# them back. A CUDA consumer checks every plane. Each frame has its own data, and two are queued at
# a time, so one out of order is caught. `replay --frames FILE` takes the 20 frames from a raw file.
fencepost 1
stream array_stream yuv420 720x480 memory=array fifo=2 from=cu0 to=cu1
frame array_a array_stream
frame array_b array_stream
frame array_c array_stream
stream pitch_stream yuv420 720x480 memory=pitch fifo=2 from=cu0 to=cu1
frame pitch_a pitch_stream
frame pitch_b pitch_stream
frame pitch_c pitch_stream

cu0 fill    array_a.y
cu0 fill    array_a.u
cu0 fill    array_a.v
cu0 release array_a via=present
cu1 acquire array_a
cu1 check   array_a.y
cu1 check   array_a.u
cu1 check   array_a.v
cu1 release array_a
repeat 3
  cu0 fill    array_b.y
  cu0 fill    array_b.u
  cu0 fill    array_b.v
  cu0 release array_b via=present
  cu0 fill    array_c.y
  cu0 fill    array_c.u
  cu0 fill    array_c.v
  cu0 release array_c via=present
  cu1 acquire array_b
  cu1 check   array_b.y
  cu1 check   array_b.u
  cu1 check   array_b.v
  cu1 release array_b
  cu1 acquire array_c
  cu1 check   array_c.y
  cu1 check   array_c.u
  cu1 check   array_c.v
  cu1 release array_c
  cu0 acquire array_a via=return
  cu0 acquire array_b via=return
  cu0 fill    array_a.y
  cu0 fill    array_a.u
  cu0 fill    array_a.v
  cu0 release array_a via=present
  cu1 acquire array_a
  cu1 check   array_a.y
  cu1 check   array_a.u
  cu1 check   array_a.v
  cu1 release array_a
  cu0 acquire array_c via=return
done

cu0 fill    pitch_a.y
cu0 fill    pitch_a.u
cu0 fill    pitch_a.v
cu0 release pitch_a via=present
cu1 acquire pitch_a
cu1 check   pitch_a.y
cu1 check   pitch_a.u
cu1 check   pitch_a.v
cu1 release pitch_a
repeat 3
  cu0 fill    pitch_b.y
  cu0 fill    pitch_b.u
  cu0 fill    pitch_b.v
  cu0 release pitch_b via=present
  cu0 fill    pitch_c.y
  cu0 fill    pitch_c.u
  cu0 fill    pitch_c.v
  cu0 release pitch_c via=present
  cu1 acquire pitch_b
  cu1 check   pitch_b.y
  cu1 check   pitch_b.u
  cu1 check   pitch_b.v
  cu1 release pitch_b
  cu1 acquire pitch_c
  cu1 check   pitch_c.y
  cu1 check   pitch_c.u
  cu1 check   pitch_c.v
  cu1 release pitch_c
  cu0 acquire pitch_a via=return
  cu0 acquire pitch_b via=return
  cu0 fill    pitch_a.y
  cu0 fill    pitch_a.u
  cu0 fill    pitch_a.v
  cu0 release pitch_a via=present
  cu1 acquire pitch_a
  cu1 check   pitch_a.y
  cu1 check   pitch_a.u
  cu1 check   pitch_a.v
  cu1 release pitch_a
  cu0 acquire pitch_c via=return
done
end
