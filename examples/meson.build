# The tests and the benchmark link these too.
graphs_dep = declare_dependency(
  link_with: static_library(
    'graphs',
    'graphs/blur.c',
    'graphs/canny.c',
    'graphs/corners.c',
    'graphs/fft.c',
    'graphs/poisson.c',
    'graphs/stereo.c',
    'graphs/varconv.c',
    'graphs/wave.c',
    embed.process(
      'graphs/butterfly.glsl',
      'graphs/link.glsl',
      'graphs/mean.glsl',
      'graphs/thin.glsl',
      'graphs/varconv.glsl',
    ),
    include_directories: public_includes,
    build_by_default: false,
  ),
  include_directories: include_directories('graphs'),
  dependencies: libm,
)

tools = {}
if get_option('examples').disabled()
  subdir_done()
endif

programs = [executable('saxpy', 'saxpy.c', dependencies: freshet_dep)]

vips = dependency('vips', version: '>= 8.12', include_type: 'system', required: get_option('examples'))
if not vips.found()
  subdir_done()
endif

tool_args = ['-D_XOPEN_SOURCE=700']
tool_deps = [freshet_dep, vips, libm]
tool_common = static_library(
  'tool-common',
  'common/options.c',
  'common/output.c',
  'common/overlay.c',
  'common/picture.c',
  'common/picture_read.c',
  'common/picture_write.c',
  'common/report.c',
  'common/session.c',
  c_args: tool_args,
  dependencies: tool_deps,
)

tools = {
  'denoise': ['denoise.c'],
  'harris': ['harris.c'],
  'pmlseg': ['pmlseg.c', 'pmlseg_classic.c'],
}
foreach name, sources : tools
  programs += executable(name, sources, c_args: tool_args, link_with: tool_common, dependencies: tool_deps)
endforeach
