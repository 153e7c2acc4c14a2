cases = ['harris', 'pmlseg', 'memory']

bench_sources = ['check.c', 'fixtures.c', 'main.c', 'race.c', 'report.c', 'spread.c']
case_list = ''
foreach name : cases
  bench_sources += name + '.c'
  case_list += 'CASE(@0@)'.format(name)
endforeach

bench = executable(
  'bench',
  bench_sources,
  c_args: '-DCASES=' + case_list,
  dependencies: [internals_dep, shader_dep],
)

# Only a wrong result fails this, whatever the times.
test('bench', bench, args: ['--quick', '--rounds', '1', 'harris', 'memory'], suite: 'bench', timeout: 120)
