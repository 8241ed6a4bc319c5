fencepost 1
driver gl llvmpipe (LLVM 15.0.6, 256 bits) (Mesa/X.org), version 4.5 (Core Profile) Mesa 22.3.6, with --gl-platform device
driver cl pthread-skylake-avx512-AMD EPYC (Portable Computing Language), version 3.1+debian
symptom mismatch:clEnqueueFillBuffer:stale: 380 wrong bytes in b3 from step 4, stale: its write is missing
check step
salt 0xa1af020a26ec9afd
timeline gl0 group=0
timeline cl0 context=0
timeline cl1 context=0
buffer b0 292 bridge=cl-host on=gl0,cl0
buffer b1 512 bridge=cl-host on=gl0,cl1
buffer b2 257 bridge=cl-host on=gl0,cl0
buffer b3 512 bridge=cl-host on=gl0,cl0
view   w0 sub-buffer b3[128:512]
view   w1 sub-buffer b3
view   w2 buffer-texture b0[128:292] rg16i
view   w3 sub-buffer b1[256:512]
view   w4 sub-buffer b1[128:512]

cl0  acquire b2                                                              # 1
cl0  launch  xor b2[0:40] k=3 type=u16 via=kernel                            # 2
cl0  acquire b3                                                              # 3
cl0  fill    w0[0:381] seed=754659 type=u8 via=clear                         # 4
cl0  copy    b2[136:257] -> w0[263:384] via=copy-buffer                      # 5
cl0  signal  e0 via=last-command                                             # 6
cl0  flush                                                                   # 7
cl1  wait    e0 via=device                                                   # 8
cl1  launch  add b2[20:28] -> w1[0:8] k=87 type=u32 via=kernel               # 9
cl1  finish                                                                  # 10
cl0  check   w0 via=read                                                     # 11
cl0  release b3                                                              # 12
cl0  finish                                                                  # 13
host check   b3 via=pointer                                                  # 14
gl0  fill    b3[137:497] seed=919794 via=upload                              # 15
gl0  finish                                                                  # 16
cl1  acquire b1                                                              # 17
cl1  signal  e1 via=marker                                                   # 18
cl1  flush                                                                   # 19
cl0  wait    e1 via=list                                                     # 20
cl0  finish                                                                  # 21
host check   b3[0:52] via=pointer                                            # 22
cl1  acquire b3                                                              # 23
cl1  acquire b0                                                              # 24
cl1  signal  e2 via=marker                                                   # 25
cl1  flush                                                                   # 26
cl0  wait    e2 via=device                                                   # 27
cl0  copy    b1[511:512] -> w0[0:1] via=copy-buffer                          # 28
cl0  finish                                                                  # 29
cl1  launch  xor w0[19:275] -> w3 k=221 type=u8 via=kernel                   # 30
cl1  release b1                                                              # 31
cl1  launch  xor w0[19:275] -> b0[0:256] k=223 type=u8 via=kernel            # 32
cl1  release b3                                                              # 33
cl1  signal  e3 via=last-command                                             # 34
cl1  wait    e3 via=host                                                     # 35
gl0  copy    b1 -> b3 via=copy-buffer                                        # 36
gl0  barrier shader-storage                                                  # 37
gl0  launch  xor b3 -> b1 k=1167719941 type=u32 via=compute                  # 38
gl0  barrier all                                                             # 39
gl0  signal  f4 via=fence                                                    # 40
gl0  wait    f4 via=host-flush                                               # 41
cl0  acquire b1                                                              # 42
cl0  acquire b3                                                              # 43
cl0  copy    b1[1:510] -> w1[1:510] via=copy-buffer                          # 44
cl0  copy    w4 -> w0 via=copy-buffer                                        # 45
cl0  release b3                                                              # 46
cl0  release b1                                                              # 47
cl0  signal  e5 via=last-command                                             # 48
cl0  wait    e5 via=host                                                     # 49
gl0  copy    b1 -> b3 via=copy-buffer                                        # 50
gl0  copy    b1 -> b3 via=copy-buffer                                        # 51
gl0  finish                                                                  # 52
cl1  acquire b3                                                              # 53
cl1  copy    b2[0:256] -> b3[0:256] via=copy-buffer                          # 54
cl1  acquire b1                                                              # 55
cl1  copy    b1 -> w1 via=copy-buffer                                        # 56
end
