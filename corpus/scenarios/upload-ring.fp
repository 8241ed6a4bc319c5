# An engine's upload ring. The host fills one slot of a persistent mapping while GL reads the others,
# and each slot has a fence.
fencepost 1
check end
buffer ring 12288 bridge=cl-host on=gl0
image  texture rgba8 2d 32x32 setup=unwritten on=gl0

gl0  signal  read_a
gl0  signal  read_b
gl0  signal  read_c
repeat 20
  gl0  wait    read_a via=host-flush
  host fill    ring[0:4096]
  gl0  copy    ring[0:4096] -> texture via=unpack
  gl0  signal  read_a
  gl0  check   texture

  gl0  wait    read_b via=host-flush
  host fill    ring[4096:8192]
  gl0  copy    ring[4096:8192] -> texture via=unpack
  gl0  signal  read_b
  gl0  check   texture

  gl0  wait    read_c via=host-flush
  host fill    ring[8192:12288]
  gl0  copy    ring[8192:12288] -> texture via=unpack
  gl0  signal  read_c
  gl0  check   texture
done
end
