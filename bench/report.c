/* Times and targets, printed as they come and saved as JSON at the end. */
#include "bench.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    FILE *out; /* the JSON records so far, in memory */
    char *text;
    size_t length;
} records;
static int met, missed, absent;
static bool targets_hold;

static void write_string(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputs("\", ", out);
}

static FILE *begin_record(const char *kind, const char *name)
{
    if (records.out)
        fputs(",\n", records.out);
    else
        records.out = open_memstream(&records.text, &records.length);
    if (!records.out)
        die("out of memory");
    fputs("    {", records.out);
    write_string(records.out, "case", settings.case_name);
    write_string(records.out, kind, name);
    return records.out;
}

void report_case(const problem *p)
{
    const shape_name size = fr_shape_name(p->shape);
    printf("\n%s: %s%s%s\n", settings.case_name, p->summary, p->shape.rank ? ", " : "",
           p->shape.rank ? size.text : "");
    fprintf(begin_record("summary", p->summary), "\"size\": \"%s\"}", p->shape.rank ? size.text : "");
    targets_hold = p->for_gpu == settings.on_gpu;
}

void report_times(const contestant *who, const double *sorted_ms, int count)
{
    printf("  %-56s %9.2f ms  %.2f to %.2f in %d runs\n", who->name, who->median, sorted_ms[0],
           sorted_ms[count - 1], count);
    fprintf(begin_record("contestant", who->name),
            "\"median_ms\": %.4f, \"least_ms\": %.4f, \"most_ms\": %.4f, \"runs\": %d}", who->median,
            sorted_ms[0], sorted_ms[count - 1], count);
}

void report_absence(const contestant *who)
{
    printf("  %s cannot run: %s\n", who->name, who->absent);
    FILE *out = begin_record("contestant", who->name);
    write_string(out, "absent", who->absent);
    fputs("\"runs\": 0}", out);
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
    fputc('}', out);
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
            "\"workgroup\": [%u, %u], \"steps\": %u},\n  \"results\": [\n%s\n  ]\n}\n",
            sysconf(_SC_NPROCESSORS_ONLN), set->target, set->block[0], set->block[1], set->block[2],
            set->walk, set->workgroup[0], set->workgroup[1], set->steps_per_dispatch,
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
    free(records.text);
}
