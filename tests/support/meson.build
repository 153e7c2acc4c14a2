support_dep = declare_dependency(
  link_with: static_library(
    'support',
    'support.c',
    c_args: vulkan.version().version_compare('< 1.3.280') ? ['-DOLD_VALIDATION_SETTINGS'] : [],
    dependencies: [cmocka, internals_dep],
  ),
  include_directories: include_directories('.'),
)

shader_dep = declare_dependency(
  link_with: static_library('shader', 'shader.c', dependencies: [internals_dep, shaderc_dep]),
  include_directories: include_directories('.'),
)
