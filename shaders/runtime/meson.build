library_sources += embed.process(
  'cast.glsl',
  'compact.glsl',
  'control.glsl',
  'digits.glsl',
  'extreme.glsl',
  'flat.glsl',
  'fold.glsl',
  'key.glsl',
  'outside.glsl',
  'prelude.glsl',
  'scatter.glsl',
  'view.glsl',
)
