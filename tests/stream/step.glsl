// Adds a push constant and a parameter to four words, read through every kind of texel view.
#version 450
layout(local_size_x = 1) in;
layout(push_constant) uniform Push { uint words[8]; } push;
layout(binding = 0) uniform Parameters { uint extra; };
layout(binding = 1) uniform usamplerBuffer singles;
layout(binding = 2) uniform usamplerBuffer pairs;
layout(binding = 3) uniform usamplerBuffer quads;
layout(binding = 4) writeonly buffer Result { uvec4 result[]; };

void main()
{
    int i = int(gl_GlobalInvocationID.x);
    uvec4 words = uvec4(texelFetch(singles, 4 * i).x, texelFetch(pairs, 2 * i).y, texelFetch(quads, i).zw);
    result[i] = words + push.words[7] + extra;
}
