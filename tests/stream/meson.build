stream_tests = {}
foreach name : ['devices', 'faults', 'installation', 'memory', 'transfers']
  stream_tests += {name: executable(name, 'test_@0@.c'.format(name), dependencies: test_deps)}
  test(name, stream_tests[name], suite: 'stream', timeout: 120)
endforeach

commands = executable('commands', 'test_commands.c', embed.process('step.glsl'), dependencies: [test_deps, shader_dep])
test('commands', commands, suite: 'stream', timeout: 120)

emulation = executable('emulation', 'test_emulator.c', dependencies: test_deps)
foreach kind, env : emulated
  test(kind, emulation, env: env, depends: emulator, suite: 'stream', timeout: 120)
endforeach
test('transfers-discrete', stream_tests['transfers'], env: emulated['discrete'], depends: emulator, suite: 'stream', timeout: 120)
