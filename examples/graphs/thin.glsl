// Keeps the crest of the slope across an edge: 2 if it is strong, 1 if it is weak. Of two equal neighbours
// the first in reading order wins, so that a clean step gives one line.
const float tan_22_5 = 0.41421356;
bool steep_x = abs(gy) <= tan_22_5 * abs(gx), steep_y = abs(gx) <= tan_22_5 * abs(gy), falls = gx * gy > 0.0;
float before = steep_x ? m(-1, 0) : steep_y ? m(0, -1) : falls ? m(-1, -1) : m(1, -1);
float after = steep_x ? m(1, 0) : steep_y ? m(0, 1) : falls ? m(1, 1) : m(-1, 1);
float here = m(0, 0);
if (here > before && here >= after)
    strength = here >= high * high ? 2u : here >= low * low ? 1u : 0u;
