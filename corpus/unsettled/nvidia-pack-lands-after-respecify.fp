# Seen once, on NVIDIA 580.178.04 and an H100, and neither replayed nor exported since.
# Wrong: 8 bytes of b1 lacked the write of step 17. Step 13 had packed as many into it.
# Right: All of b1 is step 17's, which waits for step 13 (GL-8, LIFE-4).
fencepost 1
driver gl NVIDIA H100 80GB HBM3/PCIe/SSE2 (NVIDIA Corporation), version 4.5.0 NVIDIA 580.178.04, with --gl-platform device
symptom mismatch:glWaitSync:race: 8 wrong bytes in b1 from step 17, torn: only part of its write arrived; glWaitSync in step 16 should have ordered it
check end
salt 0xd1bef5d26254b728
timeline gl0 group=0
timeline gl1 group=0
timeline gl2 group=1
buffer b0 511 bridge=gl-gl on=gl1
buffer b1 1985 bridge=gl-gl on=gl1
image  t0 rgba16ui 2d 8x8 on=gl0
image  t1 rg8 2d 64x18 on=gl1
image  t2 rg8 2d-array 129x16 layers=3 levels=7 on=gl0
image  t3 rg8 1d-array 16 layers=3 levels=5 storage=mutable on=gl1
view   w0 buffer-texture b0[480:510] r16f
view   w1 texture-view t2.level5 rg8i
view   w2 texture-view t2.level3.layer1 r16ui

gl0  copy    t2.level1[1:64,7:8] -> b1[1859:1985] via=pack                   # 1
gl0  check   b1 via=map                                                      # 2
gl0  check   b1[0:4] via=read                                                # 3
gl0  signal  f0 via=egl-fence                                                # 4
gl0  flush                                                                   # 5
gl1  wait    f0 via=host-flush                                               # 6
gl1  fill    b1 seed=341072 via=respecify                                    # 7
gl1  signal  f1 via=egl-fence                                                # 8
gl1  flush                                                                   # 9
gl0  wait    f1 via=device                                                   # 10
gl0  copy    w1 -> b1[0:8] via=get-image                                     # 11
gl0  check   b1 via=map                                                      # 12
gl0  copy    w2[14:16,0:2] -> b1[1976:1984] via=get-image                    # 13
gl0  signal  f2 via=fence                                                    # 14
gl0  flush                                                                   # 15
gl1  wait    f2 via=device                                                   # 16
gl1  fill    b1 seed=304994 via=respecify                                    # 17
gl0  barrier shader-image                                                    # 18
gl0  launch  add w1 k=97 via=compute                                         # 19
gl0  barrier all                                                             # 20
gl0  copy    t2.layer2[20:24,15:16] -> t2.level5.layer1 via=copy-image       # 21
gl0  copy    w1[2:4,0:1] -> w1[0:2,0:1] via=blit                             # 22
gl0  copy    w1[2:4,0:1] -> w1[0:2,0:1] via=blit                             # 23
end
