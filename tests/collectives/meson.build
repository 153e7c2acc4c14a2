foreach name : ['control', 'folds', 'long', 'loop_cap', 'mistakes', 'scatter', 'selection', 'sweeps', 'views', 'windows']
  test(
    name,
    executable(name, 'test_@0@.c'.format(name), dependencies: reference_dep),
    env: name == 'loop_cap' ? {} : quick_compiles,
    suite: 'collectives',
    timeout: 300,
  )
endforeach
