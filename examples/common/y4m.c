/* YUV4MPEG2 video from a file or a pipe to another, frame by frame. */
#include "y4m.h"

#include "output.h"
#include "report.h"
#include "session.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

bool is_video(const char *path)
{
    return is_piped(path) || has_extension(path, ".y4m");
}

/* Each piece goes out at once, since the reader may be showing it live. */
static void put(const video *v, const char *line, const void *samples, size_t size)
{
    if (!v->out || (fputs(line, v->out) >= 0 && fwrite(samples, 1, size, v->out) == size && !fflush(v->out)))
        return;
    if (errno == EPIPE)
        _Exit(0);
    cannot_write(v->output);
}

video open_video(const char *input, const char *output)
{
    if (output && !is_video(output))
        fail_usage("cannot write %s: video goes to a .y4m file, a pipe or -", output);
    reserve_stream(output);
    signal(SIGPIPE, SIG_IGN);
    const bool named = strcmp(input, "-") != 0;
    video v = {.input = named ? input : "standard input",
               .output = output,
               .in = named ? fopen(input, "rb") : stdin};
    char line[Y4M_LONGEST_LINE + 1] = "";
    if (!v.in || (!fgets(line, sizeof line, v.in) && ferror(v.in)))
        fail("cannot read %s: %s", v.input, g_strerror(errno));
    const char *fault = y4m_parse_header(line, strcspn(line, "\n"), &v.format);
    if (fault || !strchr(line, '\n'))
        fail("cannot read %s: %s", v.input, fault ? fault : "its header does not end");
    check_size(v.input, fr_shape(v.format.width[0], v.format.height[0]));

    v.replaces = output && !is_piped(output) && !access(output, F_OK);
    v.out = output ? open_stream(output) : NULL;
    put(&v, line, "", 0);
    return v;
}

bool read_frame(video *v, frame *f)
{
    const bool begun = fgets(f->line, sizeof f->line, v->in);
    const bool marked = begun &&
                        (g_str_has_prefix(f->line, "FRAME\n") || g_str_has_prefix(f->line, "FRAME ")) &&
                        strchr(f->line, '\n');
    if (marked && fread(f->samples, v->format.frame_bytes, 1, v->in)) {
        v->frames++;
        return true;
    }
    if (ferror(v->in))
        v->fault = g_strerror(errno);
    else if (begun)
        v->fault = feof(v->in) ? "it is cut short" : "the FRAME marker is missing";
    return false;
}

void write_frame(const video *v, const frame *f)
{
    put(v, f->line, f->samples, v->format.frame_bytes);
}

void close_video(video *v)
{
    fclose(v->in);
    if (v->out)
        close_stream(v->out, v->output);
    if (!v->fault)
        return;
    /* Part of a video is worth having, but not in place of an older file. */
    if (!v->replaces)
        commit_outputs();
    fail("cannot read frame %" G_GINT64_FORMAT " of %s: %s; %s", v->frames + 1, v->input, v->fault,
         v->replaces ? "the output that existed is unchanged" : "the frames before it were delivered");
}

fr_array frame_plane(const video *v, const frame *f, int plane)
{
    const y4m_format *format = &v->format;
    return *fr_array(format->bits > 8 ? FR_U16 : FR_U8, (char *)f->samples + format->offset[plane],
                     format->width[plane], format->height[plane]);
}
