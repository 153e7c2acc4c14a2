test(
  'install',
  find_program('check_install.sh'),
  args: meson.project_source_root(),
  suite: 'install',
  timeout: 900,
  priority: 1,
)
