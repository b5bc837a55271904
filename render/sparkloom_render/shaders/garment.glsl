// What a fragment of any skin gives, for each purpose.

uniform int run_number;

#ifdef PICKING
out ivec4 identity;
#else
out vec4 light;
#endif

void give(vec3 sum, float alpha) {
#if defined(PICKING)
    if (alpha < 0.1) discard;
    identity = ivec4(run_number, gl_PrimitiveID, 0, 0);
#elif defined(OVERDRAW)
    light = vec4(1.0, 0.0, 0.0, 0.0);
#else
    light = vec4(sum, dithered(alpha + 1e-3));
#endif
}
