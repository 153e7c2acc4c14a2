foreach name : ['building', 'glsl_errors', 'glsl_text', 'limits']
  test(name, executable(name, 'test_@0@.c'.format(name), dependencies: reference_dep), suite: 'graph', timeout: 300)
endforeach
foreach name : ['arranging', 'axes', 'matrices', 'names']
  test(name, executable(name, 'test_@0@.c'.format(name), dependencies: reference_dep), env: quick_compiles, suite: 'graph', timeout: 300)
endforeach
