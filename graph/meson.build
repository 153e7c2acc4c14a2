library_sources += files(
  'analyse.c',
  'extent.c',
  'graph.c',
  'ir.c',
  'kernel.c',
  'lexer.c',
  'loop.c',
  'print.c',
  'scope.c',
  'source.c',
)
