random_graphs = executable(
  'random-graphs',
  'evaluate.c',
  'glsl.c',
  'kernel.c',
  'loop.c',
  'main.c',
  'model.c',
  dependencies: reference_dep,
  link_args: ['-Wl,--defsym=add_view=main', '-Wl,--defsym=add_collective=main'],
)
test('random-kernels', random_graphs, args: ['1', '10'], suite: 'random', timeout: 900)
# test('random-nodes', random_graphs, args: ['1000001', '10'], suite: 'random', timeout: 900)
