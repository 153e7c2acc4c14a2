test('flatten', executable('flatten', 'test_flatten.c', dependencies: reference_dep), suite: 'codegen', timeout: 120)
