# A CUDA producer presents ten ARGB frames as arrays and ten as pitched memory, and takes
# them back. An external texture consumes them. Each frame has its own data, and two are queued at
# a time, so one out of order is caught. `replay --frames FILE` takes the 20 frames from a raw file.
fencepost 1
profile es
image copy rgba8 2d 720x480 on=gl0
stream array_stream argb 720x480 memory=array fifo=2 from=cu0 to=gl0
frame array_a array_stream
frame array_b array_stream
frame array_c array_stream
stream pitch_stream argb 720x480 memory=pitch fifo=2 from=cu0 to=gl0
frame pitch_a pitch_stream
frame pitch_b pitch_stream
frame pitch_c pitch_stream

cu0 fill    array_a
cu0 release array_a via=present
gl0 acquire array_a
gl0 launch  add array_a -> copy k=0 via=external
gl0 check   copy
gl0 release array_a
repeat 3
  cu0 fill    array_b
  cu0 release array_b via=present
  cu0 fill    array_c
  cu0 release array_c via=present
  gl0 acquire array_b
  gl0 launch  add array_b -> copy k=0 via=external
  gl0 check   copy
  gl0 release array_b
  gl0 acquire array_c
  gl0 launch  add array_c -> copy k=0 via=external
  gl0 check   copy
  gl0 release array_c
  cu0 acquire array_a via=return
  cu0 acquire array_b via=return
  cu0 fill    array_a
  cu0 release array_a via=present
  gl0 acquire array_a
  gl0 launch  add array_a -> copy k=0 via=external
  gl0 check   copy
  gl0 release array_a
  cu0 acquire array_c via=return
done

cu0 fill    pitch_a
cu0 release pitch_a via=present
gl0 acquire pitch_a
gl0 launch  add pitch_a -> copy k=0 via=external
gl0 check   copy
gl0 release pitch_a
repeat 3
  cu0 fill    pitch_b
  cu0 release pitch_b via=present
  cu0 fill    pitch_c
  cu0 release pitch_c via=present
  gl0 acquire pitch_b
  gl0 launch  add pitch_b -> copy k=0 via=external
  gl0 check   copy
  gl0 release pitch_b
  gl0 acquire pitch_c
  gl0 launch  add pitch_c -> copy k=0 via=external
  gl0 check   copy
  gl0 release pitch_c
  cu0 acquire pitch_a via=return
  cu0 acquire pitch_b via=return
  cu0 fill    pitch_a
  cu0 release pitch_a via=present
  gl0 acquire pitch_a
  gl0 launch  add pitch_a -> copy k=0 via=external
  gl0 check   copy
  gl0 release pitch_a
  cu0 acquire pitch_c via=return
done
end
