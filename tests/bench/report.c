/* Times and targets, printed as they come and saved as JSON at the end. */
#include "bench.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    FILE *out; /* the JSON records so far, in memory */
    char *text;
    size_t length;
} records;
static int met, missed, skipped;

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

void report_times(const char *name, const double *sorted_ms, int count, double median)
{
    printf("  %-44s %10.2f ms   %.2f to %.2f in %d runs\n", name, median, sorted_ms[0], sorted_ms[count - 1],
           count);
    FILE *out = begin_record("contestant", name);
    fprintf(out, "\"median_ms\": %.4f, \"sorted_ms\": [", median);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%.4f", i ? ", " : "", sorted_ms[i]);
    fputs("]}", out);
}

static void report_target(const char *quantity, double value, const char *bound, double limit, bool is_met)
{
    printf("  %-44s %10.2f      at %s %g: %s\n", quantity, value, bound, limit, is_met ? "met" : "MISSED");
    fprintf(begin_record("target", quantity), "\"value\": %.4f, \"at_%s\": %g, \"met\": %s}", value, bound,
            limit, is_met ? "true" : "false");
    met += is_met;
    missed += !is_met;
}

void target_at_most(const char *quantity, double value, double limit)
{
    report_target(quantity, value, "most", limit, value <= limit);
}

void target_at_least(const char *quantity, double value, double limit)
{
    report_target(quantity, value, "least", limit, value >= limit);
}

void target_skipped(const char *quantity, const char *reason)
{
    printf("  %-44s %10s      %s\n", quantity, "skipped", reason);
    FILE *out = begin_record("target", quantity);
    write_string(out, "skipped", reason);
    fputs("\"met\": null}", out);
    skipped++;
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
    printf("\ntargets: %d met, %d missed, %d skipped\n", met, missed, skipped);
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
