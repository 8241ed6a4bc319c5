# Wrong: the levels of a texture overwrite each other if they are specified from the smallest up, and
# its size is not the smallest's doubled at each level.
# Right: each level has what was uploaded to it. OpenGL 4.5, 8.14.3: levels are specified in any order.
fencepost 1
image t0 r8 2d-array 212x9 layers=1 levels=8 storage=mutable setup=levels-reversed on=gl0
end
