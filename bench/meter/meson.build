dl = cc.find_library('dl', required: false)
meter_parts = [
  shared_module(
    'capture',
    'capture/buffers.c',
    'capture/commands.c',
    'capture/detours.c',
    'capture/files.c',
    'capture/pipelines.c',
    'capture/records.c',
    'capture/submit.c',
    name_prefix: '',
    c_args: '-D_GNU_SOURCE',
    dependencies: [vulkan, dl, dependency('threads')],
    gnu_symbol_visibility: 'hidden',
  ),
  executable('compile', 'compile.c', dependencies: vulkan),
  executable(
    'run-case',
    '../options.c',
    'cases/cases.c',
    'cases/main.c',
    'cases/unpaced.c',
    embed.process('../cases/median.glsl'),
    c_args: '-Wno-missing-field-initializers', # a case names only the fields that it needs
    link_args: '-Wl,--wrap=fr_needs_pacing', # see cases/unpaced.c
    dependencies: [internals_dep, graphs_dep],
  ),
]
alias_target('meter', meter_parts)

# The meter loads its shim into other programs, which a sanitizer's runtime does not allow.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

test(
  'ceilings',
  find_program('meter.py'),
  args: ['--build', meson.project_build_root(), '--check'],
  depends: meter_parts,
  suite: 'meter',
  timeout: 300,
)

# The meter's own tests take about a minute, so `./dev soak meter` runs them.
glslang = find_program('glslangValidator', required: false)
if glslang.found()
  test_shaders = []
  foreach name : ['counts', 'floats', 'integers', 'memory', 'subgroups', 'tiles', 'unwritten', 'widths']
    test_shaders += custom_target(
      name + '.spv',
      input: 'tests' / name + '.comp',
      output: name + '.spv',
      depend_files: 'tests/common.glsl',
      command: [glslang, '--quiet', '--target-env', 'vulkan1.1', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
  dispatch = executable(
    'dispatch',
    'tests/dispatch.c',
    c_args: '-D_DEFAULT_SOURCE',
    dependencies: vulkan,
    build_by_default: false,
  )
  run_target(
    'meter-selftest',
    command: [find_program('tests/selftest.py'), meson.project_build_root(), dispatch, test_shaders],
    depends: meter_parts,
  )
endif
