project('user', 'c')
executable('saxpy', 'saxpy.c', dependencies: dependency('freshet'))
