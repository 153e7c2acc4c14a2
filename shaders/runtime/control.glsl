#version 450
// Steers later dispatches without the host: sizes one from a length, or tests a loop's stop condition.
// scheduler/plan/script/script.h describes the records.

layout(local_size_x = 1) in;

layout(push_constant) uniform Job {
    uint loop;   // the record of the loop that this is in, or 0
    uint record; // the record of the dispatch to size, or 0 to test the loop
    uint skipped, per_group, most;
    uint stopped; // the word of the table that gated shaders test
} job;

layout(binding = 0) buffer Control { uint control[]; };
layout(binding = 1) readonly buffer Value { uint value; };
layout(binding = 2) buffer Table { uint table[]; };

uint fr_zero = job.loop >> 31; // for flattening, as in prelude.glsl

const uint RECORD = 4, STOPPED = 0, PASSES = 1, END = 2;

void main()
{
    if (job.loop != 0 && control[job.loop + STOPPED] != 0)
        return;
    if (job.record != 0) {
        uint groups = (value + job.per_group - 1) / job.per_group;
        control[job.record] = min(groups - min(groups, job.skipped), job.most);
    } else if (value == 0) {
        control[job.loop + PASSES]++;
    } else {
        control[job.loop + STOPPED] = table[job.stopped] = 1;
        for (uint record = job.loop + RECORD; record < control[job.loop + END]; record += RECORD)
            control[record] = 0;
    }
}
