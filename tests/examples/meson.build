foreach name : ['rays']
  sources = ['test_@0@.c'.format(name)] + (name == 'rays' ? [embed.process('nearest_hit.glsl')] : [])
  test(name, executable(name, sources, dependencies: [harness_dep, graphs_dep]), suite: 'examples', timeout: 300)
endforeach

if tools == {}
  subdir_done()
endif

shell = static_library('shell', 'shell.c', dependencies: [harness_dep, vips])
foreach name : ['command_lines', 'pictures', 'results']
  test(
    name,
    executable(
      name,
      'test_@0@.c'.format(name),
      c_args: '-DTOOL_NAMES="@0@"'.format(' '.join(tools.keys())),
      link_with: shell,
      dependencies: [harness_dep, vips],
    ),
    env: {
      'TOOLS': meson.project_build_root() / 'examples',
      'COINS': meson.project_source_root() / 'examples/data/coins.png',
    },
    depends: programs,
    suite: 'examples',
    timeout: 300,
  )
endforeach
