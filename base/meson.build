library_sources += files('element.c', 'error.c')
