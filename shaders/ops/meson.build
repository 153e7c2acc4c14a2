library_sources += files(
  'builder.c',
  'convert.c',
  'diffusion.c',
  'gradient.c',
  'grey.c',
  'harris.c',
  'maxima.c',
  'separable.c',
)
library_sources += embed.process(
  'conductance.glsl',
  'convolve.glsl',
  'edges.glsl',
  'harris.glsl',
  'maxima.glsl',
  'neighbours.glsl',
  'smooth.glsl',
  'sobel.glsl',
  'spread.glsl',
)
