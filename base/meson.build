library_sources += files('arena.c', 'element.c', 'error.c', 'profile.c', 'text.c', 'version.c')
