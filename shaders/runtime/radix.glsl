// The two shaders of a pass of a radix sort on a GPU. A workgroup of LANES invocations has a tile of the items,
// EACH for an invocation. The table has an entry for each digit and tile, with the tiles fastest.
const int DIGITS = 1 << DIGIT_BITS, TILE = LANES * EACH;
#define LANE int(gl_LocalInvocationID.x)
#define THIS_TILE int(gl_WorkGroupID.x)
#define FIRST (THIS_TILE * TILE)
#define TILES ((fr_sizeof(items) - 1 >> findMSB(TILE)) + 1)
#define HERE (fr_sizeof(items) - FIRST)

#if COUNTS
// Neighbouring lanes count in different replicas, since many keys share their high digits.
const int REPLICAS = 4;
shared int tally[DIGITS * REPLICAS];

void count_tile()
{
    int digits[EACH];
    for (int i = 0; i < EACH; i++)
        digits[i] = digit_of(items(FIRST + i * LANES + LANE), pass);
    for (int i = 0; i < DIGITS * REPLICAS; i += LANES)
        tally[i + LANE] = 0;
    barrier();
    for (int i = 0; i < EACH; i++)
        atomicAdd(tally[digits[i] * REPLICAS + (LANE & REPLICAS - 1)], int(i * LANES + LANE < HERE));
    barrier();
    for (int i = 0; i < DIGITS; i += LANES) {
        int count = 0;
        for (int replica = 0; replica < REPLICAS; replica++)
            count += tally[(i + LANE) * REPLICAS + replica];
        counts((i + LANE) * TILES + THIS_TILE, count);
    }
}
#else
// The tile is sorted as tags, each of which is a digit above an index into the tile. A spare word after every 32
// lets lanes take EACH neighbouring words from different banks.
#define PADDED(i) ((i) + ((i) >> 5))
const int INDEX_BITS = 16, HALF_DIGIT = DIGIT_BITS / 2;
shared int tags[PADDED(TILE)];
// Each lane has a counter for each half digit, two to a word: that of half digit h, and of h + WORDS.
const int WORDS = 1 << HALF_DIGIT - 1, STRETCH = 16;
shared uint counters[PADDED(WORDS * LANES)];
shared uint lane_sums[PADDED(LANES)], stretch_sums[LANES / STRETCH];
shared int shifts[DIGITS]; // from a digit's places in the sorted tile to those in the whole

// Replaces each counter with the sum of all that have a lower half digit, or the same and a lower lane.
void scan_counters()
{
    uint own[WORDS], sum = 0u;
    for (int i = 0; i < WORDS; i++) {
        own[i] = sum;
        sum += counters[PADDED(LANE * WORDS) + i];
    }
    lane_sums[PADDED(LANE)] = sum;
    barrier();
    if (LANE < LANES / STRETCH) {
        sum = 0u;
        for (int i = 0; i < STRETCH; i++) {
            uint next = lane_sums[PADDED(LANE * STRETCH) + i];
            lane_sums[PADDED(LANE * STRETCH) + i] = sum;
            sum += next;
        }
        stretch_sums[LANE] = sum;
    }
    barrier();
    uint before = 0u, all = 0u;
    for (int i = 0; i < LANES / STRETCH; i++) {
        before = mix(before, all, i == LANE / STRETCH);
        all += stretch_sums[i];
    }
    before += lane_sums[PADDED(LANE)] + (all << 16);
    for (int i = 0; i < WORDS; i++)
        counters[PADDED(LANE * WORDS) + i] = before + own[i];
}

// A stable sort of the tags by the half digit at `shift`.
void split(int shift)
{
    int own[EACH], ranks[EACH];
    for (int i = 0; i < WORDS; i++)
        counters[PADDED(LANE) + i * PADDED(LANES)] = 0u;
    barrier();
#define COUNTER(tag) counters[PADDED(LANE) + (tag >> shift & WORDS - 1) * PADDED(LANES)]
#define HALF(tag) (tag >> shift & WORDS) * (16 / WORDS)
    for (int i = 0; i < EACH; i++) {
        own[i] = tags[PADDED(LANE * EACH) + i];
        ranks[i] = int(atomicAdd(COUNTER(own[i]), 1u << HALF(own[i])));
    }
    barrier();
    scan_counters();
    barrier();
    for (int i = 0; i < EACH; i++) {
        int place = int(COUNTER(own[i])) + ranks[i] >> HALF(own[i]) & 0xFFFF;
        tags[PADDED(place)] = own[i];
    }
}

// Places beyond the last item get the last digit, and so stay at the end.
void move_tile()
{
    for (int i = 0; i < DIGITS; i += LANES)
        shifts[i + LANE] = starts((i + LANE) * TILES + THIS_TILE);
    int own[EACH];
    for (int i = 0; i < EACH; i++)
        own[i] = digit_of(items(FIRST + i * LANES + LANE), pass);
    for (int i = 0; i < EACH; i++) {
        int index = i * LANES + LANE;
        tags[PADDED(LANE) + i * PADDED(LANES)] = mix(DIGITS - 1, own[i], index < HERE) << INDEX_BITS | index;
    }
    split(INDEX_BITS);
    split(INDEX_BITS + HALF_DIGIT);
    barrier();

    ITEM moved[EACH];
    for (int i = 0; i < EACH; i++) {
        own[i] = tags[PADDED(LANE) + i * PADDED(LANES)];
        moved[i] = items(FIRST + (own[i] & (1 << INDEX_BITS) - 1));
    }
    for (int i = 0; i < EACH; i++) {
        int place = i * LANES + LANE, earlier = max(place - 1, 0), digit = own[i] >> INDEX_BITS;
        if (tags[PADDED(earlier)] >> INDEX_BITS != digit)
            shifts[digit] -= place;
    }
    barrier();
    for (int i = 0; i < EACH; i++) {
        int place = i * LANES + LANE;
        sorted(mix(-1, shifts[own[i] >> INDEX_BITS] + place, place < HERE), moved[i]);
    }
}
#endif
