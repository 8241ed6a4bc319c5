fencepost 1
check step
timeline gl0 group=0
image  t rgba8 2d 4x4 storage=mutable bridge=gl-gl share=egl-image on=gl0

gl0  fill    t seed=1 via=respecify churn=orphan
end
