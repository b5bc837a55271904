// Renderers whose quads join end to end. Neighbours work out the same corners, so there are no gaps.

#ifdef STRIPS
// Channel 0 is the width, and 1 to 4 are the gradient.
float ramp(int channel, float along) {
    float position = along * float(RAMP_SAMPLES - 1);
    int below = min(int(position), RAMP_SAMPLES - 2), index = whole(AT_RAMP) + channel * RAMP_SAMPLES + below;
    return mix(float_at(index), float_at(index + 1), position - float(below));
}

// A place on a strip's middle line. `forward` and `bend` are its first two derivatives by any one measure.
struct Spine {
    vec3 centre, forward, bend;
    float along;   // 0 at the head and 1 at the tail
    float widest;  // in lengths of `forward`, as it looks
};

// `beyond` is 1 at the far side of a rounded head.
Corner strip_corner(int row, Spine spine, float across, float beyond) {
    Corner corner;
    corner.centre = spine.centre;
    vec3 forward = as_seen(spine.forward, spine.centre);
    corner.up = unit_or(forward, vec3(0.0));
    bool is_upright = whole(FACING) == FACING_AXIS;
    corner.right = is_upright ? unit_or(vector(AXIS), eye_up) : cross(corner.up, eye_back);

    float pixel = pixel_at(spine.centre), along = spine.along;
    corner.radius = radius_of(row, pixel) * max(ramp(0, along), 0.0);
    if (!is_upright) {
        // It narrows to fit a tight turn, or it would fold over into spikes.
        float room = 0.7 * dot(forward, forward) / max(length(as_seen(spine.bend, spine.centre)), 1e-20);
        float crowding = corner.radius / max(min(room, spine.widest * length(forward)), 1e-20);
        corner.radius *= inversesqrt(1.0 + min(crowding * crowding, 1e12));
    }
    float drawn = max(corner.radius, smallest_radius * pixel), reach = drawn + margin * pixel;
    corner.offset = (corner.right * across + corner.up * beyond) * reach;
    corner.place.xyz = vec3(across * reach, beyond * reach / drawn, drawn);
    corner.place.w = along * number(REPEAT) - number(SLIDE);
    corner.colour = colour_of(row) * vec4(ramp(1, along), ramp(2, along), ramp(3, along), ramp(4, along));
    corner.colour.a *= corner.radius / drawn;
    return corner;
}
#endif

#ifdef TRAILS
// Place -1 is the particle itself, and 0 is the newest that it remembers.
vec3 remembered(int row, int place) {
    int start = whole(AT_HISTORY) + 3 * whole(ROWS) * min(place, whole(POINTS) + 1);
    return vector_at((place < 0 ? whole(AT_POSITION) : start) + row, whole(ROWS));
}

// Corners lie evenly in time on a cubic through the remembered places, so they glide between ticks.
// Quad 0 rounds off the head.
Corner trail_corner(int row, int quad, vec2 side) {
    float along = max(float(quad) - max(side.y, 0.0), 0.0) / float(whole(QUADS_EACH) - 1);
    float age = column(AT_AGE, row), ticks = column(AT_TICKS, row), interval = number(INTERVAL);
    float since = clamp(age / interval - ticks, 0.0, 1.0);  // times are in intervals
    float shown = min(number(LENGTH), age) / interval, back = along * shown - since;

    int place = along == 0.0 ? -1 : int(floor(back));
    vec3 newer = remembered(row, place - 1), start = remembered(row, place);
    vec3 end = remembered(row, place + 1), older = remembered(row, place + 2);
    float span = place < 0 ? since : 1.0;
    float part = place < 0 ? (back + since) / max(since, 1e-6) : back - float(place);
    if (float(place + 1) >= ticks) older = end + (end - start) / max(span, 1e-6);  // before its birth
    vec3 start_slope = place < 0 ? end - start + (older - end) * (1.0 - since)
        : (end - newer) / (place == 0 ? 1.0 + since : 2.0);
    vec3 end_slope = (older - start) / (span + 1.0);

    vec3 chord = end - start, lean_in = start_slope * span - chord, lean_out = chord - end_slope * span;
    Spine spine;
    spine.centre = start + part * (chord + (1.0 - part) * mix(lean_in, lean_out, part));
    spine.forward = -mix(start_slope, end_slope, part);
    spine.bend = place < 0 ? (ticks < 2.0 ? vec3(0.0) : end - 2.0 * older + remembered(row, 2))
        : mix(newer - 2.0 * start + end, start - 2.0 * end + older, place == 0 ? 1.0 : part);
    spine.along = along;
    spine.widest = 2.0 * shown;  // a particle that hardly moves has a trail too short to be wide
    Corner corner = strip_corner(row, spine, side.x, float(quad == 0 && side.y > 0.0));
    corner.exists = quad > 0 || (whole(STYLE) & STYLE_TEXTURED) == 0;
    return corner;
}
#endif

#ifdef RIBBONS
int older_of(int row) {
    return row - int(row > 0 && column(AT_JOINED, row - 1) > 0.0);
}

int newer_of(int row) {
    return row + int(column(AT_JOINED, row));
}

// A quad runs from a row to the next, which is newer, if they are joined.
Corner ribbon_corner(int first, vec2 side) {
    int row = side.y > 0.0 ? newer_of(first) : first;
    int inner = newer_of(row) == row ? older_of(row) : older_of(row) == row ? newer_of(row) : row;
    vec3 middle = three_columns(AT_POSITION, inner);  // an end turns as its neighbour does
    vec3 ahead = three_columns(AT_POSITION, newer_of(inner)) - middle;
    vec3 behind = middle - three_columns(AT_POSITION, older_of(inner));
    float spacing = max(0.5 * (length(ahead) + length(behind)), 1e-12);
    ahead = unit_or(ahead, unit_or(behind, vec3(0.0)));
    behind = unit_or(behind, ahead);

    Spine spine;
    spine.centre = three_columns(AT_POSITION, row);
    spine.forward = inner == row ? 0.5 * (ahead + behind) : inner < row ? ahead : behind;
    spine.bend = (ahead - behind) / spacing;
    spine.along = column(AT_ALONG, row);
    spine.widest = 1e12;
    Corner corner = strip_corner(row, spine, side.x, 0.0);
    corner.exists = newer_of(first) != first;
    return corner;
}
#endif
