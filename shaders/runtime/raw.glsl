// A raw shader may be dispatched in pieces, and sees the numbers of the whole. It has no walk, so the three
// words that would describe one hold its count of workgroups.
uvec3 fr_group = gl_WorkGroupID + uvec3(fr_launch.first_group);
#define gl_WorkGroupID fr_group
#define gl_GlobalInvocationID (fr_group * gl_WorkGroupSize + gl_LocalInvocationID)
#define gl_NumWorkGroups uvec3(fr_launch.span, fr_launch.from, fr_launch.segment)
