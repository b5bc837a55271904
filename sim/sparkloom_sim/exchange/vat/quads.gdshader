// Plays sprites and streaks from Sparkloom's vertex-animation textures.
shader_type spatial;
render_mode unshaded, blend_premul_alpha, cull_disabled, depth_draw_never, skip_vertex_transform;

#include "slots.gdshader"

uniform sampler2D sheet : hint_default_white, filter_linear_mipmap, repeat_disable;  // linear, premultiplied
uniform int sheet_columns = 1;
uniform int sheet_rows = 1;
uniform bool soft = true;
uniform float pixels = 0.0;  // above 0, a fixed width on the screen
uniform float hiding : hint_range(0.0, 1.0) = 0.0;  // 0 only adds light, and 1 covers
uniform int facing : hint_enum("Camera", "Velocity", "Axis", "Upright") = 0;
uniform vec3 axis = vec3(0.0, 1.0, 0.0);
uniform float aspect = 1.0;
uniform float pivot_x = 0.0;
uniform float pivot_y = 0.0;
uniform float shutter = 0.0;  // above 0, a streak of this many seconds
uniform float fade : hint_range(0.0, 1.0) = 0.0;
uniform float lead : hint_range(0.0, 1.0) = 0.0;

varying flat vec4 paint;
varying flat float tile;
varying flat float streak;  // the length between its rounded ends, in widths

vec3 unit_or(vec3 vector, vec3 fallback) {
    return dot(vector, vector) > 1e-20 ? normalize(vector) : fallback;
}

void vertex() {
    Particle particle = particle_at(UV);
    mat3 to_view = mat3(MODELVIEW_MATRIX);
    vec3 centre = (MODELVIEW_MATRIX * vec4(particle.position, 1.0)).xyz;
    vec3 velocity = to_view * particle.velocity;
    bool is_flat = PROJECTION_MATRIX[3][3] == 1.0;
    vec3 to_eye = is_flat ? vec3(0.0, 0.0, 1.0) : -centre / max(-centre.z, 1e-6);
    vec3 seen = velocity - to_eye * velocity.z;
    float size = particle.size * length(MODEL_MATRIX[0].xyz);
    if (pixels > 0.0 && size > 0.0) {
        size = 2.0 * pixels * (is_flat ? 1.0 : -centre.z) / abs(PROJECTION_MATRIX[1][1] * VIEWPORT_SIZE.y);
    }

    vec3 right = vec3(1.0, 0.0, 0.0);
    vec3 up = vec3(0.0, 1.0, 0.0);
    if (facing == 1) {
        up = unit_or(seen, up);
        right = cross(up, vec3(0.0, 0.0, 1.0));
    } else if (facing == 2) {
        right = normalize(to_view * unit_or(vec3(axis.z, 0.0, -axis.x), right));
        up = cross(unit_or(to_view * axis, up), right);
    } else if (facing == 3) {
        up = unit_or(to_view * axis, up);
        right = unit_or(cross(up, to_eye), right);
    }

    UV = vec2(0.5 + VERTEX.x, 0.5 - VERTEX.y);
    vec2 corner = (VERTEX.xy - vec2(pivot_x, pivot_y)) * vec2(1.0, aspect) * size;
    if (shutter > 0.0) {
        centre += velocity * shutter * (VERTEX.y > 0.0 ? lead : lead - 1.0);
    } else {
        corner = turned(vec3(corner, 0.0), particle.turn).xy;
    }
    VERTEX = size > 0.0 ? centre + right * corner.x + up * corner.y : vec3(0.0);
    paint = particle.colour;
    tile = particle.detail.w;
    streak = length(seen) * shutter / max(size, 1e-9);
}

vec4 read_tile(float number, vec2 uv) {
    int index = int(number) % (sheet_columns * sheet_rows);
    vec2 corner = vec2(ivec2(index % sheet_columns, index / sheet_columns));
    return texture(sheet, (corner + clamp(uv, 0.002, 0.998)) / vec2(ivec2(sheet_columns, sheet_rows)));
}

void fragment() {
    vec2 place = vec2(2.0 * UV.x - 1.0, (1.0 - 2.0 * UV.y) * (1.0 + streak));
    float left = 1.0 - clamp((streak - place.y) / (2.0 * streak + 1.0), 0.0, 1.0);
    place.y -= clamp(place.y, -streak, streak);
    float shape = soft ? pow(max(1.0 - dot(place, place), 0.0), 4.0) : 1.0;
    float coverage = paint.a * shape * mix(1.0, left * left, fade * min(streak, 1.0));
    vec4 texel = mix(read_tile(tile, UV), read_tile(tile + 1.0, UV), fract(tile));
    ALBEDO = paint.rgb * texel.rgb * coverage;
    ALPHA = texel.a * coverage * hiding;
}
