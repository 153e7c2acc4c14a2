# With no driver to find, these tests cannot use a device.
planner = static_library('planner', 'hazards.c', 'planner.c', 'sound.c', dependencies: reference_dep)
foreach name : ['barriers', 'collectives', 'facts', 'fusion', 'profiles', 'random_plans', 'reads', 'script_passes', 'scripts', 'slab_plans']
  test(
    name,
    executable(name, 'test_@0@.c'.format(name), link_with: planner, dependencies: random_dep),
    env: ['VK_ICD_FILENAMES=none', 'VK_DRIVER_FILES=none'],
    suite: 'plan',
    timeout: 300,
  )
endforeach
