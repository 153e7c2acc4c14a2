// Resamples along one axis under a triangle, which widens to cover every element when the axis shrinks.
// ON_AXIS picks that axis's component of a POSITION.
float ratio = float(old_size) / float(ON_AXIS(fr_size)), reach = max(ratio, 1.0), total = 0.0;
float centre = (float(ON_AXIS(fr_pos)) + 0.5) * ratio - 0.5;
POSITION at = fr_pos;
for (int i = int(floor(centre - reach)) + 1; float(i) < centre + reach; i++) {
    float weight = 1.0 - abs(float(i) - centre) / reach;
    ON_AXIS(at) = i;
    o += weight * fr_typeof(o)(a(at));
    total += weight;
}
o /= total;
