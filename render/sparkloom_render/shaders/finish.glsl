// The finish of solid surfaces.

uniform float gloss, glow, mottle, mottle_size;

// Smooth noise from -1 to 1 in w, with its gradient in xyz.
vec4 noise(vec3 at) {
    uvec3 cell = uvec3(ivec3(floor(at)));
    uvec4 near = (cell.x + uvec4(0, 1, 0, 1)) * 0x3C6EF35Fu + (cell.y + uvec4(0, 0, 1, 1)) * 0x7ED55D17u
        + cell.z * 0x51D7348Du;
    uvec4 far = near + 0x51D7348Du;
    vec4 low = vec4(ivec4((near ^ near >> 15) * (near | 1u))) / 2147483648.0;
    vec4 high = vec4(ivec4((far ^ far >> 15) * (far | 1u))) / 2147483648.0;
    vec3 part = fract(at), eased = part * part * (3.0 - 2.0 * part);
    vec4 face = mix(low, high, eased.z), rise = high - low;
    vec2 edge = mix(face.xy, face.zw, eased.y), edge_rise = mix(rise.xy, rise.zw, eased.y);
    vec3 slope = vec3(edge.y - edge.x, mix(face.z - face.x, face.w - face.y, eased.x),
        mix(edge_rise.x, edge_rise.y, eased.x));
    return vec4(slope * 6.0 * part * (1.0 - part), mix(edge.x, edge.y, eased.x));
}

vec4 grain(vec3 at) {
    const mat3 TWIST = mat3(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);
    float blur = 0.5 * length(fwidth(at)), frequency = 1.0, height = 0.6;
    mat3 axes = TWIST;
    vec4 sum = vec4(0.0);
    for (int octave = 0; octave < 4; octave++) {
        vec4 layer = noise(axes * at * frequency) * height * clamp(1.5 - 2.0 * frequency * blur, 0.0, 1.0);
        sum += vec4(layer.xyz * axes * frequency, layer.w);
        axes *= TWIST;
        frequency *= 2.6;
        height *= 0.55;
    }
    return sum;
}

vec3 reflected(vec3 arriving, vec3 direction, vec3 facing, vec3 view, vec3 albedo) {
    float cosine = max(dot(facing, direction), 0.0), sharpness = exp2(3.0 + 6.0 * gloss);
    float highlight = pow(max(dot(facing, normalize(direction + view)), 1e-6), sharpness);
    return arriving * cosine * (albedo + gloss * gloss * (0.4 + sharpness / 128.0) * highlight);
}

void mottle_surface(vec3 at, inout vec3 albedo, inout vec3 facing) {
    vec4 rough = grain(at / mottle_size) * mottle;
    albedo *= exp2(0.9 * rough.w);
    facing = normalize(facing - 0.16 * (rough.xyz - facing * dot(rough.xyz, facing)));
}

// The sky's light, and the surface's own.
vec3 skylit(vec3 facing, vec3 view, vec3 albedo) {
    float rim = pow(1.0 - clamp(dot(facing, view), 0.0, 1.0), 4.0);
    return ambient_light * (albedo * (0.8 + 0.45 * facing.y) + 0.5 * gloss * gloss * rim) + albedo * glow;
}

// Alpha becomes a share of the four samples. Dithering fills in the steps between them.
float dithered(float alpha) {
    float dither = fract(dot(floor(gl_FragCoord.xy), vec2(0.7549, 0.5698)));
    return floor(alpha * 4.0 + 0.999 * dither) / 4.0;
}
