# Wrong: glTexImage2D of the same size and format does not part a texture from its EGLImage's
# siblings, so a later upload to one of those changes it.
# Right: t0 has the texels of its glTexImage2D. To respecify a sibling orphans it (LIFE-10).
fencepost 1
image t0 rgba8 2d 4x4 storage=mutable bridge=gl-gl share=egl-image
gl0 fill t0 via=respecify churn=orphan
end
