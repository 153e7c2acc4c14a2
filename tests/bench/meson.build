cases = ['harris', 'pmlseg', 'volume', 'small', 'memory', 'planning', 'denoise', 'varconv', 'unsharp', 'chain', 'jacobi', 'gpu_harris', 'gpu_pmlseg']
more = []
if import('fs').exists('../../graph/view.c')
  cases += ['blur', 'stereo', 'corners', 'sum', 'scan', 'compact', 'sort']
  more = ['cases/blur.c', 'cases/collectives.c', 'cases/corners.c', 'cases/stereo.c']
endif

bench = executable(
  'bench',
  'cases/answers.c',
  'cases/denoise.c',
  'cases/harris.c',
  'cases/planning.c',
  'cases/pmlseg.c',
  'cases/untuned.c',
  'cases/varconv.c',
  more,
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

# Only a wrong result fails this, whatever the times.
test('bench', bench, args: ['--with', 'none', '--rounds', '1', '--scale', '0.01', 'harris', 'jacobi'], suite: 'bench', timeout: 300)
