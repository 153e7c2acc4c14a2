random_graphs = executable(
  'random-graphs',
  'collective.c',
  'evaluate.c',
  'glsl.c',
  'kernel.c',
  'loop.c',
  'main.c',
  'model.c',
  'view.c',
  dependencies: reference_dep,
)
test('random-kernels', random_graphs, args: ['1', '10'], suite: 'random', timeout: 900)
test('random-nodes', random_graphs, args: ['1000001', '10'], suite: 'random', timeout: 900)
