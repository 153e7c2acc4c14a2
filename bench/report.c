/* Times and targets, printed as they come and saved as JSON at the end. */
#include "bench.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    FILE *out; /* the JSON records so far, in memory */
    char *text;
    size_t length;
    long latest; /* where the newest starts */
    FILE *lines; /* gets each as it is made, or NULL */
} records;
static int met, missed, absent;
static bool targets_hold;

static void write_last_string(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', out);
}

static void write_string(FILE *out, const char *key, const char *text)
{
    write_last_string(out, key, text);
    fputs(", ", out);
}

static FILE *begin_record(const char *kind, const char *name)
{
    if (records.out)
        fputs(",\n", records.out);
    else
        records.out = open_memstream(&records.text, &records.length);
    if (!records.out)
        die("out of memory");
    records.latest = ftell(records.out);
    fputs("    {", records.out);
    write_string(records.out, "case", settings.case_name);
    write_string(records.out, kind, name);
    return records.out;
}

static void end_record(void)
{
    if (fputc('}', records.out) == EOF || fflush(records.out) != 0)
        die("out of memory");
    if (records.lines &&
        (fprintf(records.lines, "%s\n", records.text + records.latest) < 0 || fflush(records.lines) != 0))
        die("cannot write a record: %s", strerror(errno));
}

void report_lines_to(const char *path)
{
    records.lines = fopen(path, "a");
    if (!records.lines)
        die("%s: %s", path, strerror(errno));
}

void report_case(const problem *p)
{
    const shape_name size = fr_shape_name(p->shape);
    printf("\n%s: %s%s%s\n", settings.case_name, p->summary, p->shape.rank ? ", " : "",
           p->shape.rank ? size.text : "");
    fprintf(begin_record("summary", p->summary), "\"size\": \"%s\"", p->shape.rank ? size.text : "");
    end_record();
    targets_hold = p->for_gpu == settings.on_gpu;
}

static void write_shader(FILE *out, const shader_record *s)
{
    write_string(out, "label", s->timing.label);
    if (s->tiling) {
        write_string(out, "tiling", s->tiling);
        fprintf(out,
                "\"registers\": %d, \"shared_bytes\": %d, \"cost\": %.6g, \"elements\": %.0f, "
                "\"passes\": %.0f, \"predicted_cost\": %.6g, ",
                s->registers, s->shared_bytes, s->cost, s->elements, s->passes, s->predicted_cost);
    }
    if (s->timing.seconds > 0)
        fprintf(out, "\"ms\": %.6g, ", s->timing.seconds * 1e3);
    fprintf(out, "\"dispatches\": %" PRIu64, s->timing.dispatches);
}

static void write_schedule(FILE *out, const schedule_record *chosen)
{
    fprintf(out, "\"predicted_cost\": %.6g, \"shaders\": [", chosen->predicted_cost);
    for (int i = 0; i < chosen->shader_count; i++) {
        fputs(i ? ", {" : "{", out);
        write_shader(out, &chosen->shaders[i]);
        fputc('}', out);
    }
    fputc(']', out);
}

void report_times(const contestant *who, const double *sorted_ms, int count)
{
    printf("  %-56s %9.3f ms  %.3f to %.3f in %d runs\n", who->name, who->median, sorted_ms[0],
           sorted_ms[count - 1], count);
    FILE *out = begin_record("contestant", who->name);
    fprintf(out, "\"median_ms\": %.4f, \"least_ms\": %.4f, \"most_ms\": %.4f, \"runs\": %d", who->median,
            sorted_ms[0], sorted_ms[count - 1], count);
    if (who->run == run_program) {
        const schedule_record chosen = schedule_of(who->subject);
        fputs(", ", out);
        write_schedule(out, &chosen);
    }
    end_record();
}

void report_absence(const contestant *who)
{
    printf("  %s cannot run: %s\n", who->name, who->absent);
    FILE *out = begin_record("contestant", who->name);
    write_string(out, "absent", who->absent);
    fputs("\"runs\": 0", out);
    end_record();
    absent++;
}

void report_figure(const char *quantity, double value, bound sense, double limit)
{
    FILE *out = begin_record("figure", quantity);
    printf("  %-56s %9.2f", quantity, value);
    fprintf(out, "\"value\": %.4f", value);
    if (sense != NO_TARGET && targets_hold) {
        const bool is_met = sense == AT_MOST ? value <= limit : value >= limit;
        const char *side = sense == AT_MOST ? "most" : "least";
        printf("     at %s %g: %s", side, limit, is_met ? "met" : "MISSED");
        fprintf(out, ", \"target\": \"at %s %g\", \"met\": %s", side, limit, is_met ? "true" : "false");
        met += is_met;
        missed += !is_met;
    }
    putchar('\n');
    end_record();
}

void report_measure(const char *quantity, double value, const char *unit)
{
    printf("  %-56s %9.*f %s\n", quantity, value < 100 ? 3 : 0, value, unit);
    FILE *out = begin_record("figure", quantity);
    write_string(out, "unit", unit);
    fprintf(out, "\"value\": %.6g", value);
    end_record();
}

void report_property(const char *name, const char *value)
{
    printf("  %-30s %s\n", name, value);
    write_last_string(begin_record("property", name), "value", value);
    end_record();
}

void report_schedule(const char *name, const char *plan, const schedule_record *timed, double host_ms)
{
    printf("  schedule %s:\n", name);
    double device_ms = 0;
    for (const shader_record *s = timed->shaders; s < timed->shaders + timed->shader_count; s++) {
        device_ms += s->timing.seconds * 1e3;
        if (s->timing.dispatches)
            printf("  %10.4f ms in %" PRIu64 " dispatches of %.40s%s%s\n", s->timing.seconds * 1e3,
                   s->timing.dispatches, s->timing.label, s->tiling ? ": " : "", s->tiling ? s->tiling : "");
    }
    printf("  %10.4f ms in all its shaders, for a predicted cost of %.3g\n", device_ms,
           timed->predicted_cost);
    FILE *out = begin_record("schedule", name);
    fprintf(out, "\"device_ms\": %.6g, \"host_ms\": %.6g, ", device_ms, host_ms);
    write_string(out, "plan", plan);
    write_schedule(out, timed);
    end_record();
}

static void write_json(FILE *out)
{
    const fr_device_info *info = fr_device_get_info(settings.device);
    const fr_compile_desc *set = &settings.schedule;
    fputs("{\n  ", out);
    write_string(out, "version", fr_version());
    write_string(out, "device", info->name);
    write_string(out, "driver", info->driver);
    fprintf(out,
            "\"host_cores\": %ld,\n  \"overrides\": {\"target\": %d, \"block\": [%u, %u, %u], \"walk\": %u, "
            "\"workgroup\": [%u, %u], \"steps\": %u, \"tiling\": %u},\n  \"results\": [\n%s\n  ]\n}\n",
            sysconf(_SC_NPROCESSORS_ONLN), set->target, set->block[0], set->block[1], set->block[2],
            set->walk, set->workgroup[0], set->workgroup[1], set->steps_per_dispatch, set->tiling,
            records.text ? records.text : "");
}

void finish_report(const char *json_path)
{
    printf("\ntargets: %d met, %d missed; %d contestants could not run\n", met, missed, absent);
    if (records.out && fclose(records.out) != 0)
        die("out of memory");
    if (json_path) {
        FILE *out = fopen(json_path, "w");
        if (out)
            write_json(out);
        if (!out || fclose(out) != 0)
            die("%s: %s", json_path, strerror(errno));
        printf("saved in %s\n", json_path);
    }
    if (records.lines && fclose(records.lines) != 0)
        die("cannot write a record: %s", strerror(errno));
    free(records.text);
}
