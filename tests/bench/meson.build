cases = [
  'harris', 'pmlseg', 'volume', 'denoise', 'blur', 'varconv', 'stereo', 'corners',
  'sum', 'scan', 'compact', 'sort',
  'unsharp', 'chain', 'jacobi',
  'until', 'memory', 'small', 'streaming', 'endless', 'start', 'planning',
  'huge_harris', 'huge_pmlseg', 'budget',
  'gpu_harris', 'gpu_pmlseg',
]

subdir('peers')
bench = executable(
  'bench',
  'cases/answers.c',
  'cases/blur.c',
  'cases/collectives.c',
  'cases/corners.c',
  'cases/denoise.c',
  'cases/harris.c',
  'cases/planning.c',
  'cases/pmlseg.c',
  'cases/scale.c',
  'cases/stereo.c',
  'cases/untuned.c',
  'cases/varconv.c',
  'check.c',
  'copy.c',
  'fixtures.c',
  'main.c',
  'peer.c',
  'problem.c',
  'race.c',
  'report.c',
  'rivals.c',
  embed.process('cases/varconv.glsl', 'copy.glsl'),
  # A case names only the fields that it needs.
  c_args: ['-DCASES=CASE(@0@)'.format(')CASE('.join(cases)), '-Wno-missing-field-initializers'],
  dependencies: [internals_dep, graphs_dep, shader_dep],
  override_options: ['optimization=3'],
)

# Only a wrong result fails these, whatever the times.
foreach name, args : {'pictures': ['harris', 'blur', 'corners', 'jacobi'], 'collectives': ['sum', 'scan', 'compact']}
  test(name, bench, args: ['--with', 'none', '--rounds', '1', '--scale', '0.01', args], suite: 'bench', timeout: 300)
endforeach
test('report', find_program('check_report.sh'), args: bench, suite: 'bench', timeout: 120)
test('occupancy', find_program('occupancy.sh'), args: bench, suite: 'bench', timeout: 300)
