# For each type and vector width, one kernel reads a read-only GL buffer, and writes +1 into a plain
# OpenCL buffer and +2 into a write-only GL buffer. Sharing a buffer checks clGetGLObjectInfo.
# These are the 64-bit types, which an embedded profile may lack; cl-gl-typed-buffers.fp has the rest.
fencepost 1
check end
buffer in    20480 bridge=cl-gl access=read-only
buffer out   20480 bridge=cl-gl access=write-only
buffer plain 20480 on=cl0

gl0  fill    in
gl0  finish
cl0  acquire in
cl0  acquire out
cl0  launch  add in[0:4096] -> plain[0:4096] k=1 type=i64 via=with-next
cl0  launch  add in[0:4096] -> out[0:4096] k=2 type=i64
cl0  launch  add in[4096:8192] -> plain[4096:8192] k=1 type=i64x2 via=with-next
cl0  launch  add in[4096:8192] -> out[4096:8192] k=2 type=i64x2
cl0  launch  add in[8192:12288] -> plain[8192:12288] k=1 type=i64x4 via=with-next
cl0  launch  add in[8192:12288] -> out[8192:12288] k=2 type=i64x4
cl0  launch  add in[12288:16384] -> plain[12288:16384] k=1 type=i64x8 via=with-next
cl0  launch  add in[12288:16384] -> out[12288:16384] k=2 type=i64x8
cl0  launch  add in[16384:20480] -> plain[16384:20480] k=1 type=i64x16 via=with-next
cl0  launch  add in[16384:20480] -> out[16384:20480] k=2 type=i64x16
cl0  release in
cl0  release out
cl0  check   plain
cl0  finish
gl0  check   out

gl0  fill    in
gl0  finish
cl0  acquire in
cl0  acquire out
cl0  launch  add in[0:4096] -> plain[0:4096] k=1 type=u64 via=with-next
cl0  launch  add in[0:4096] -> out[0:4096] k=2 type=u64
cl0  launch  add in[4096:8192] -> plain[4096:8192] k=1 type=u64x2 via=with-next
cl0  launch  add in[4096:8192] -> out[4096:8192] k=2 type=u64x2
cl0  launch  add in[8192:12288] -> plain[8192:12288] k=1 type=u64x4 via=with-next
cl0  launch  add in[8192:12288] -> out[8192:12288] k=2 type=u64x4
cl0  launch  add in[12288:16384] -> plain[12288:16384] k=1 type=u64x8 via=with-next
cl0  launch  add in[12288:16384] -> out[12288:16384] k=2 type=u64x8
cl0  launch  add in[16384:20480] -> plain[16384:20480] k=1 type=u64x16 via=with-next
cl0  launch  add in[16384:20480] -> out[16384:20480] k=2 type=u64x16
cl0  release in
cl0  release out
cl0  check   plain
cl0  finish
gl0  check   out
end
