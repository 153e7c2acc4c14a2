trials = static_library('trials', 'trials.c', include_directories: public_includes)
slabs = executable('slabs', 'test_slabs.c', link_with: trials, dependencies: reference_dep)
test('slabs', slabs, suite: 'scale', timeout: 600)
