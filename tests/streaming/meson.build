foreach name : ['state', 'tickets']
  test(name, executable(name, 'test_@0@.c'.format(name), dependencies: reference_dep), suite: 'streaming', timeout: 300)
endforeach
