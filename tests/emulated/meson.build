# Other folders' tests, run again on the devices that tests/support/emulator.c makes of lavapipe.
emulation = executable('emulation', 'test_emulator.c', dependencies: test_deps)
chosen = {
  'minimal': ['state', 'tickets'],
  'discrete': ['failing_calls', 'overlap', 'state', 'steady', 'threads', 'tickets', 'transfers'],
}
foreach kind, env : emulated
  settings = {'env': env, 'depends': emulator, 'suite': 'emulated', 'timeout': 600}
  test(kind, emulation, kwargs: settings)
  foreach name : chosen[kind]
    test(kind + '-' + name, test_programs[name], kwargs: settings)
  endforeach
endforeach
