# Screen capture for a video encoder. GL draws a luma plane and a half-size chroma plane from RGBA.
# CUDA maps both in one call, and copies them into one NV12 frame with a pitch of 256 bytes.
fencepost 1
check end
image  screen rgba8 2d 192x108 on=gl0
image  luma   r8  2d 192x108 bridge=cuda-gl flag=register-read-only setup=unwritten on=gl0,cu0
image  chroma rg8 2d 96x54   bridge=cuda-gl flag=register-read-only setup=unwritten on=gl0,cu0
buffer frame 41472 on=cu0

repeat 20
  gl0  fill    screen
  gl0  launch  add screen -> luma k=16 via=sample
  gl0  launch  xor screen -> chroma k=128 via=sample channel=1
  cu0  acquire luma with=next
  cu0  acquire chroma
  cu0  copy    luma -> frame[0:192,108@256] via=pack
  cu0  copy    chroma -> frame[27648:27840,54@256] via=pack
  cu0  release luma with=next
  cu0  release chroma
  cu0  check   frame
done
end
