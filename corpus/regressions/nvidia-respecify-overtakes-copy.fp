# Wrong: a glTexImage2D takes effect before a glCopyTexSubImage2D of another context that it waited
# for.
# Right: t5 has the texels of step 7. OpenGL 4.5, 5.3.1: a wait for a fence puts the earlier
# commands first.
fencepost 1
check step
profile es
image t0 rg16ui 2d 4x1 bridge=gl-gl on=gl0
image t1 rg16ui 2d 4x1 storage=mutable bridge=gl-gl on=gl1
image t5 rg16ui 2d 4x1 on=gl1
gl1 launch add t5 -> t0 k=5514879 via=draw
gl1 copy t5 -> t1 via=copy-tex
gl1 signal f0 via=fence
gl1 flush
gl0 wait f0 via=device
gl0 stall 20ms via=draw
gl0 fill t1 via=respecify
gl0 signal f1 via=egl-fence
gl0 flush
gl1 wait f1 via=device
gl1 rebind t1
gl1 copy t1 -> t5 via=copy-image
end
