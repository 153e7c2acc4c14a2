mpi = dependency('mpi', language: 'c', include_type: 'system', required: get_option('mpi'))
if not mpi.found()
  subdir_done()
endif

mpi_includes = include_directories('include')
freshet_mpi = library(
  'freshet-mpi',
  'mpi.c',
  '../base/error.c',
  include_directories: [mpi_includes, private_includes],
  dependencies: [freshet_dep, mpi],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
freshet_mpi_dep = declare_dependency(
  link_with: freshet_mpi,
  include_directories: mpi_includes,
  dependencies: [freshet_dep, mpi],
)
meson.override_dependency('freshet-mpi', freshet_mpi_dep)
install_headers('include/freshet/mpi.h', subdir: 'freshet')
import('pkgconfig').generate(freshet_mpi, requires: 'freshet', description: 'Freshet over MPI ranks; build with mpicc')
