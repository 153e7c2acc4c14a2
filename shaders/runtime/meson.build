library_sources += embed.process('cast.glsl', 'control.glsl', 'prelude.glsl')
