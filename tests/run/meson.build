foreach name : ['binding', 'elements', 'inspection', 'loops', 'stencils']
  test(name, executable(name, 'test_@0@.c'.format(name), dependencies: reference_dep), suite: 'run', timeout: 300)
endforeach
