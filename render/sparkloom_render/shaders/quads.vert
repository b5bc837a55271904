// Every see-through renderer is made of quads, so that one draw call can sort them all together.

#define PASS out
#include "stage.glsl"
#include "table.glsl"
#include "lights.glsl"
#include "blending.glsl"
#include "quad_varyings.glsl"

uniform int quad_count, run_number;

// One corner of a quad, in world space.
struct Corner {
    vec3 centre, offset;
    vec3 right, up;  // of the texture
    vec4 place;
    vec4 colour;
    float radius;
    bool exists;
};

// Anything thinner than this many pixels is drawn that wide, and dimmed to give the same light in all, so
// that it cannot slip between pixel centres. The margin leaves room for a smoothed edge.
float smallest_radius, margin;

float radius_of(int row, float pixel) {
#ifdef PIXELS
    if (number(PIXEL_WIDTH) >= 0.0) return 0.5 * number(PIXEL_WIDTH) * pixel_scale * pixel;
#endif
    return 0.5 * max(column(AT_SIZE, row), 0.0);
}

#include "sprites.glsl"
#include "strips.glsl"

#ifdef MERGED
uniform isamplerBuffer order;
uniform int first_settings, run_count;

// Finds the run that holds a quad, and returns its number.
int enter_run(int quad) {
    int low = 0, high = run_count;
    while (high - low > 1) {
        int middle = (low + high) >> 1;
        settings_start = first_settings + middle * SETTING_COUNT;
        if (whole(FIRST_QUAD) <= quad) low = middle; else high = middle;
    }
    settings_start = first_settings + low * SETTING_COUNT;
    return low;
}
#endif

#ifdef TEXTURED
vec2 tile_corner(int index) {
    int columns = max(whole(SHEET_COLUMNS), 1);
    return vec2(index % columns, index / columns) * number(TILE_SIDE) + vec2(0.0, number(SHEET_TOP));
}

void choose_tiles(int row) {
    float position = has(AT_TILE) ? column(AT_TILE, row) : 0.0;
    int count = max(whole(TILE_COUNT), 1), index = clamp(int(position), 0, count - 1);
    tile = vec3(tile_corner(index), number(TILE_SIDE));
#ifdef TILES_BLEND
    next_tile = vec3(tile_corner(index + 1 < count ? index + 1 : 0), position - float(index));
#endif
}
#endif

#ifdef LIT
uniform sampler3D sunlight;
uniform mat4 world_to_sunlight;

void gather_light(Corner corner) {
    vec3 point = corner.centre + 0.5 * corner.offset;
    float sunlit = textureLod(sunlight, (world_to_sunlight * vec4(point, 1.0)).xyz, 0.0).r;
    direct = sun_light * sunlit * unshadowed(corner.centre + sun_direction * corner.radius, sun_direction);
    ambient = ambient_light * mix(0.7, 1.0, sunlit);
    vec3 towards = sun_direction * (brightest(direct) + 1e-6), direction;
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 light = lamp_light(lamp, point, direction);
        direct += light;
        towards += direction * brightest(light);
    }
    towards_light = unit_or(towards * mat3(corner.right, corner.up, eye_back), vec3(0.0));
}
#endif

#ifdef MOTION
uniform mat4 later_world_to_clip;

vec2 travel_of(Corner corner, int row) {
    int after_shift = whole(AT_MOTION) + 3 * whole(ROWS) + row;
    float growth = float_at(after_shift), turn = float_at(after_shift + whole(ROWS));
    vec3 sideways = cross(cross(corner.right, corner.up), corner.offset);
    vec3 offset = growth * (corner.offset * cos(turn) + sideways * sin(turn));
    vec4 from = world_to_clip * vec4(corner.centre + corner.offset, 1.0);
    vec4 to = later_world_to_clip * vec4(corner.centre + three_columns(AT_MOTION, row) + offset, 1.0);
    vec2 travel = (to.xy / max(to.w, 1e-9) - from.xy / max(from.w, 1e-9)) * vec2(0.5, -0.5);
    return clamp(travel, -1.0, 1.0);
}
#endif

void main() {
    int turn = gl_InstanceID * QUADS_IN_INSTANCE + (gl_VertexID >> 2), quad = min(turn, quad_count - 1);
    int run = run_number;
#ifdef MERGED
    quad = texelFetch(order, quad).r;
    run = enter_run(quad);
    quad -= whole(FIRST_QUAD);
#endif
#if defined(MERGED) || defined(TEXTURED)
    style = whole(STYLE);
#endif
    bool soft = (whole(STYLE) & STYLE_SOFT) != 0;
    smallest_radius = soft ? 1.75 : 1.0;
    margin = soft ? 0.0 : 0.5;

    int row = quad;
    vec2 side = quad_corner(gl_VertexID);
    Corner corner;
#ifdef STREAKS
    streak = vec2(0.0);
    if (is(STYLE_STREAKS)) corner = streak_corner(row, side);
#endif
#ifdef SPRITES
    if (is(STYLE_SPRITES)) corner = sprite_corner(row, side);
#endif
#ifdef TRAILS
    if (is(STYLE_TRAILS)) {
        row = quad / whole(QUADS_EACH);
        corner = trail_corner(row, quad - row * whole(QUADS_EACH), side);
    }
#endif
#ifdef RIBBONS
    if (is(STYLE_RIBBONS)) corner = ribbon_corner(row, side);
#endif

    vec3 light = held_from_srgb(max(corner.colour.rgb, 0.0)) * intensity_of(row);
    paint = vec4(light, number(HIDING)) * corner.colour.a;
#ifdef STRIPS
    place = corner.place;
#else
    place = corner.place.xy;
#endif
#ifdef TEXTURED
    choose_tiles(row);
#endif
#if defined(SOLIDS) || defined(LIQUID)
    // Two pixels' grace keeps what rests on a surface in sight.
    float pixel = pixel_at(corner.centre) * pixel_scale;
    depth.x = depth_of(corner.centre + corner.offset) - 2.0 * pixel;
    depth.y = 2.0 * corner.radius * number(SOFTNESS) + pixel;
#endif
#ifdef LIT
    gather_light(corner);
#endif
#ifdef MOTION
    travel = travel_of(corner, row);
#endif
#ifdef PICKING
    picked = ivec2(run, row);
#endif
    vec4 position = world_to_clip * vec4(corner.centre, 1.0) + world_to_clip * vec4(corner.offset, 0.0);
    gl_Position = corner.exists && turn < quad_count ? position : OUT_OF_SIGHT;
}
