cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

subdir('support')
test_deps = [cmocka, internals_dep, support_dep]

subdir('reference')
subdir('stream')
subdir('headers')
subdir('graph')
subdir('run')
subdir('random')
subdir('plan')
subdir('collectives')
subdir('ops')
subdir('examples')
subdir('fuzz')
subdir('install')
subdir('bench')
