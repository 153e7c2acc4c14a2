// The nearest triangle along the ray from the origin through this pixel, by Moller and Trumbore's test.
vec3 ray = vec3((vec2(fr_pos) + 0.5) / vec2(fr_size) - 0.5, 1.0);
hit = -1;
for (int i = 0; i < fr_sizeof(corner).y; i++) {
    vec3 a = corner(0, i), ab = corner(1, i) - a, ac = corner(2, i) - a;
    vec3 p = cross(ray, ac), q = cross(ab, a);
    vec3 tuv = vec3(dot(ac, q), -dot(a, p), dot(ray, q)) / dot(ab, p);
    if (all(greaterThan(tuv, vec3(0.0))) && tuv.y + tuv.z < 1.0 && (hit < 0 || tuv.x < depth)) {
        hit = i;
        depth = tuv.x;
    }
}
