// Lists those tiles of a dispatch that meet a zone that is awake, and counts the workgroups that take them. An
// entry is a tile's position, and then the first and the end of its turns in a word, which is 0 for no tile.
// Where it has several workgroups it runs twice, and the first time only counts the tiles of each.

layout(push_constant) uniform Job {
    ivec4 zones, zone; // how many there are, and their sides as powers of two
    ivec4 side;        // of a tile
    ivec4 origin;      // of tile 0
    ivec3 first;       // of the tiles, whose z takes in the fourth axis
    int planes;        // the tiles along the third axis alone
    uvec3 count;
    uint lanes;   // the tiles that a workgroup takes, or 0 to write no list
    uint start;   // of the list, among the words. The counts come just before it, last first
    uint record;  // of the dispatch, or 0 to count
    int axis;     // of the walk
    int turn;     // its elements along that
    uint rounds;  // that will use the list
    uint stopped; // the control word that tells of the loop's stop, or 0
    uint settled; // and the one that tells of a fixed point
    uint carries; // whether the dispatch has riders, so that some tile must run
} job;

uint fr_zero = job.lanes >> 31; // for flattening, as in prelude.glsl

const uint LANES = 128, TILES_LOW = 1, TILES_HIGH = 2;

// For each 32 lanes: a bit for each tile that is awake, and some of the tiles of earlier workgroups.
shared uint votes[LANES / 32], counted[LANES / 32];

// The turns of a tile that meet a zone that is awake.
uint find_turns(ivec3 tile, bool exists)
{
    ivec4 first = ivec4(tile.xy, tile.z % job.planes, tile.z / job.planes) * job.side + job.origin;
    ivec4 start = clamp(first >> job.zone, ivec4(0), job.zones - 1), cell = ivec4(0);
    ivec4 count = min(ivec4(uvec4(max(first, 0)) + uvec4(job.side - 1) >> job.zone), job.zones - 1) - start + 1;
    int least = 0x7FFFFFFF, most = -1;
    uint review = begun;
    for (int left = exists ? cells_in(count) : 0; left > 0; left--) {
        ivec4 zone = start + cell;
        bool awake = words[stamp_at(review, zone, job.zones)] == review;
        least = mix(least, min(least, zone[job.axis]), awake);
        most = mix(most, max(most, zone[job.axis]), awake);
        cell = next_cell(cell, count);
    }
    ivec2 ends = ivec2(least << job.zone[job.axis], (most + 1 << job.zone[job.axis]) - 1) - first[job.axis];
    ends = clamp(ends, 0, job.side[job.axis] - 1) / job.turn;
    return most < 0 ? 0u : uint(ends.x | ends.y + 1 << 16);
}

void put(uint entry, uvec4 contents)
{
    for (uint i = 0u; i < 4u; i++)
        words[job.start + 4u * entry + i] = contents[i];
}

// For one invocation of the last workgroup, which knows all the tiles.
void finish(uint tiles, uint workgroups)
{
    ended = begun;
    control[job.settled] = uint(changed != begun);
    control[job.record] = workgroups;
    control[job.record + 1u] = control[job.record + 2u] = 1u;
    uint high, low, carry;
    umulExtended(tiles, job.rounds, high, low);
    control[TILES_LOW] = uaddCarry(control[TILES_LOW], low, carry);
    control[TILES_HIGH] += high + carry;
}

void main()
{
    uint lane = gl_LocalInvocationIndex, number = gl_GlobalInvocationID.x;
    if (job.stopped != 0u && control[job.stopped] != 0u)
        return;
    if (lane < LANES / 32)
        votes[lane] = counted[lane] = 0u;
    barrier();
    // Tiles that share a workgroup all take as long as the longest, so those at one height go together.
    ivec4 cell = job.lanes > 1u && job.axis == 1 ? nth_cell(number, job.count.xzy).xzyw : nth_cell(number, job.count);
    ivec3 tile = job.first + cell.xyz;
    uint turns = find_turns(tile, cell.w == 0);
    turns = turns == 0u && number == 0u ? job.carries << 16 : turns;
    atomicOr(votes[lane / 32], uint(turns != 0u) << lane % 32);
    for (uint earlier = lane; earlier < gl_WorkGroupID.x && job.record != 0u; earlier += LANES)
        atomicAdd(counted[lane / 32], words[job.start - 1u - earlier]);
    barrier();

    // The tiles keep their order, so that neighbouring invocations of the dispatch read neighbouring memory.
    uint place = 0u, end = 0u;
    for (uint i = 0u; i < LANES / 32; i++) {
        uint ahead = i < lane / 32 ? ~0u : i == lane / 32 ? (1u << lane % 32) - 1u : 0u;
        place += counted[i] + bitCount(votes[i] & ahead);
        end += counted[i] + bitCount(votes[i]);
    }
    bool last = job.record != 0u && gl_WorkGroupID.x == gl_NumWorkGroups.x - 1u;
    uint workgroups = (end + max(job.lanes, 1u) - 1u) / max(job.lanes, 1u);
    if (job.record == 0u && lane == 0u)
        words[job.start - 1u - gl_WorkGroupID.x] = end;
    if (job.record != 0u && job.lanes != 0u && turns != 0u)
        put(place, uvec4(tile, turns));
    if (last && end + lane < workgroups * job.lanes)
        put(end + lane, uvec4(0));
    if (last && lane == 0u)
        finish(end, workgroups);
}
