# Every set-up, every input of a draw, GL's other maps, and callbacks.
fencepost 1
profile compatibility
buffer b 1024 on=gl0 setup=by-name
image s rgba8 2d-array 8x8 layers=2 levels=2 on=gl0 setup=default-parameters,by-name
image m rgba8 2d 8x8 levels=3 storage=mutable on=gl0 setup=levels-reversed
image y r8 2d 8x8 on=gl0 setup=unwritten
image p rgb10_a2 2d 8x8 on=gl0 setup=parameters-last,written-first
image q rgb10_a2 2d 8x8 on=gl0
image i r16ui 2d 8x8 on=gl0
image c rgba8ui 2d 8x8 on=cl0
image d r8ui 2d 4x4 on=cl0 setup=unwritten
gl0 launch add s.level1.layer1 -> y channel=2 via=sample
gl0 launch add m.level1 -> y[0:2,0:4] channel=1 via=sample
gl0 launch add b[4:260] -> p via=vertices
gl0 launch add b[4:260] -> m via=instances
gl0 launch add p -> q via=draw
gl0 launch add b[2:130] -> i via=indices
gl0 launch xor b[258:386] -> i via=uniforms
gl0 fill b[3:100] via=flush-explicit
gl0 fill b[8:40] via=invalidate
gl0 copy b[8:40] -> b[64:96] via=copy-by-name
gl0 fill y[0:2,0:2] via=upload-by-name
gl0 check b
gl0 fill b via=invalidate-buffer
gl0 finish
gl0 fill b[3:100] via=unsynchronized
cl0 launch add c -> d channel=3 via=sample churn=callback
cl0 fill d[0:2,0:2] churn=callback-event
end
