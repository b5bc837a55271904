// Set `playing` to false, and drive `frame`, to play it once or to scrub it.
uniform bool playing = true;
uniform float frame = 0.0;

group_uniforms Baked;
uniform float fps = 60.0;
uniform int frames = 1;
uniform int rows_per_frame = 1;
uniform sampler2D position_map : filter_nearest;  // metres, and the size in alpha: 0 for no particle
uniform sampler2D colour_map : filter_nearest;    // linear light, with straight alpha
uniform sampler2D turn_map : filter_nearest;      // a quaternion
uniform sampler2D detail_map : filter_nearest, hint_default_black;  // a model's stretch; a tile in alpha
group_uniforms;

struct Particle {
    vec3 position;
    vec3 velocity;
    float size;
    vec4 colour;
    vec4 turn;
    vec4 detail;
};

// Between frames, it moves towards the next. On its last, it keeps going as it came.
Particle particle_at(vec2 slot) {
    float now = playing ? frame + TIME * fps : clamp(frame, 0.0, float(frames - 1));
    float reached = floor(now + 0.02);  // rounding must not hold a birth back by a frame
    int whole = int(mod(reached + 0.5, float(frames)));
    float part = max(now - reached, 0.0);
    ivec2 onwards = ivec2(0, rows_per_frame);
    ivec2 texel = ivec2(slot * vec2(ivec2(textureSize(position_map, 0).x, rows_per_frame))) + onwards * whole;

    vec4 here = texelFetch(position_map, texel, 0);
    vec4 next = whole + 1 < frames ? texelFetch(position_map, texel + onwards, 0) : vec4(0.0);
    vec4 last = whole > 0 ? texelFetch(position_map, texel - onwards, 0) : vec4(0.0);
    bool lives_on = here.w > 0.0 && next.w > 0.0;
    vec3 stride = lives_on ? next.xyz - here.xyz : (last.w > 0.0 ? here.xyz - last.xyz : vec3(0.0));
    ivec2 later = lives_on ? texel + onwards : texel;
    vec4 turn = texelFetch(turn_map, texel, 0);
    vec4 later_turn = texelFetch(turn_map, later, 0);
    turn = mix(turn, dot(turn, later_turn) < 0.0 ? -later_turn : later_turn, part);
    return Particle(
        here.xyz + stride * part,
        stride * fps,
        lives_on ? mix(here.w, next.w, part) : here.w,
        mix(texelFetch(colour_map, texel, 0), texelFetch(colour_map, later, 0), part),
        turn / max(length(turn), 1e-6),
        texelFetch(detail_map, texel, 0)
    );
}

vec3 turned(vec3 vector, vec4 turn) {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}
