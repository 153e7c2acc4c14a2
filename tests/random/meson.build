random_dep = declare_dependency(
  link_with: static_library(
    'random',
    'draw.c',
    'evaluate.c',
    'glsl.c',
    'kernel.c',
    'loop.c',
    'model.c',
    dependencies: reference_dep,
  ),
  link_args: ['-Wl,--defsym=add_view=main', '-Wl,--defsym=add_collective=main'],
  include_directories: include_directories('.'),
  dependencies: reference_dep,
)
random_graphs = executable('random-graphs', 'main.c', dependencies: random_dep)
test('random-kernels', random_graphs, args: ['-1', '1', '15'], suite: 'random', timeout: 600)
