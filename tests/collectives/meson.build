foreach name : ['control', 'folds', 'long', 'loop_cap', 'mistakes', 'order', 'scatter', 'selection', 'sweeps', 'views', 'windows']
  test_programs += {name: executable(name, 'test_@0@.c'.format(name), dependencies: reference_dep)}
  test(name, test_programs[name], env: name == 'loop_cap' ? {} : quick_compiles, suite: 'collectives', timeout: 300)
endforeach
