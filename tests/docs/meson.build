# The manual's code is compiled and run.
blocks = {}
foreach output, from : {
  'tutorial.c': ['tutorial.md', 'c'],
  'tutorial.txt': ['tutorial.md', 'text'],
  'architecture.h': ['architecture.md', 'c'],
  'architecture.txt': ['architecture.md', 'text'],
  'coming_from.h': ['coming-from.md', 'c'],
}
  blocks += {
    output: custom_target(
      input: ['blocks.awk', meson.project_source_root() / 'docs' / from[0]],
      output: output,
      command: ['awk', '-v', 'language=' + from[1], '-f', '@INPUT@'],
      capture: true,
    ),
  }
endforeach

test(
  'tutorial',
  find_program('check_output.sh'),
  args: [executable('tutorial', blocks['tutorial.c'], dependencies: freshet_dep), blocks['tutorial.txt']],
  env: ['FRESHET_CACHE='],
  suite: 'docs',
  timeout: 120,
)
test(
  'architecture',
  find_program('check_output.sh'),
  args: [
    executable('architecture', 'architecture.c', blocks['architecture.h'], dependencies: freshet_dep),
    blocks['architecture.txt'],
  ],
  env: ['FRESHET_CACHE='],
  suite: 'docs',
  timeout: 120,
)
test(
  'coming_from',
  executable('coming_from', 'test_coming_from.c', blocks['coming_from.h'], dependencies: reference_dep),
  suite: 'docs',
  timeout: 120,
)
