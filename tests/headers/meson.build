# Failing to build is how the first of these checks fails: each public header must compile alone.
include_dir = meson.project_source_root() / 'include'
headers = run_command('ls', include_dir / 'freshet', check: true).stdout().split()
has_cpp = add_languages('cpp', native: false, required: get_option('tests'))
alone = []
foreach header : headers
  foreach extension : has_cpp ? ['c', 'cpp'] : ['c']
    alone += configure_file(
      input: 'alone.in',
      output: '@0@.@1@'.format(header, extension),
      configuration: {'HEADER': header},
    )
  endforeach
endforeach
static_library(
  'headers-alone',
  alone,
  include_directories: public_includes,
  override_options: ['werror=true'] + (has_cpp ? ['cpp_std=c++17'] : []),
)

test('padding', find_program('check_padding.sh'), args: [include_dir, cc.cmd_array()], suite: 'headers')

# The record is of 64-bit layouts.
if cc.sizeof('void *') == 8
  test('abi', find_program('check_abi.sh'), args: cc.cmd_array(), suite: 'headers')
endif

test('includes', find_program('check_includes.sh'), args: meson.project_source_root(), suite: 'headers')

kind = get_option('default_library')
if kind != 'static' and host_machine.system() == 'linux'
  shared = kind == 'both' ? freshet.get_shared_lib() : freshet
  test('exports', find_program('check_exports.sh'), args: [shared, include_dir], suite: 'headers')
endif
