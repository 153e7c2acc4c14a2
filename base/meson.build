library_sources += files('arena.c', 'element.c', 'error.c', 'profile.c', 'stack.c', 'text.c', 'version.c')
