cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

# No test touches the user's cache.
add_test_setup('isolated', is_default: true, env: {'FRESHET_CACHE': meson.current_build_dir() / 'cache'})

# For tests of many shaders on little data, whose time would go on the optimiser in lavapipe's back end.
quick_compiles = {'GALLIVM_PERF': 'nopt', 'MESA_SHADER_CACHE_DIR': meson.current_build_dir() / 'mesa-cache'}

subdir('support')
test_deps = [cmocka, internals_dep, support_dep]

subdir('reference')
subdir('stream')
subdir('headers')
subdir('graph')
subdir('run')
subdir('streaming')
subdir('cache')
subdir('random')
subdir('plan')
subdir('codegen')
subdir('collectives')
subdir('emulated')
subdir('swiftshader')
subdir('scale')
subdir('ops')
subdir('examples')
subdir('docs')
subdir('fuzz')
subdir('install')
