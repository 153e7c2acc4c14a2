// What the two shaders of a review share. scheduler/plan/script/review.c describes the method.

layout(local_size_x = 128) in;

// A zone is awake if its stamp is the number of the latest review, which counts from 1.
layout(binding = 0) buffer Review {
    uint begun, ended; // the latest review, as its first and its second shader leave it
    uint changed;      // the latest that found a change
    uint unused;
    uint words[]; // a map of stamps for even reviews and one for odd reviews, and then the lists
};
layout(binding = 1) buffer Control { uint control[]; };

int stamp_at(uint review, ivec4 zone, ivec4 zones)
{
    return (((int(review & 1u) * zones.w + zone.w) * zones.z + zone.z) * zones.y + zone.y) * zones.x + zone.x;
}

int cells_in(ivec4 size) { return size.x * size.y * size.z * size.w; }

// Steps through a box from zero to `size`, with x fastest.
ivec4 next_cell(ivec4 cell, ivec4 size)
{
    cell.x++;
    cell.y += int(cell.x == size.x);
    cell.z += int(cell.y == size.y);
    cell.w += int(cell.z == size.z);
    return mix(cell, ivec4(0), equal(cell, size));
}

// The cell that comes nth. The first three sizes are enough to tell.
ivec4 nth_cell(uint n, uvec3 size)
{
    uint row = n / size.x, plane = row / size.y, volume = plane / size.z;
    return ivec4(n - row * size.x, row - plane * size.y, plane - volume * size.z, volume);
}
