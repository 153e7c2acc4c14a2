# embed.process('sobel.glsl') makes sobel.glsl.h, which defines `static const char sobel_glsl[]`.
embed = generator(
  executable('embed', 'embed.c', native: true),
  output: '@PLAINNAME@.h',
  arguments: ['@INPUT@', '@OUTPUT@', '@BASENAME@_glsl'],
)

subdir('runtime')
subdir('ops')
