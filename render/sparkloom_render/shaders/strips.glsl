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
    if (!is_upright) corner.radius = min(corner.radius, spine.widest * length(forward));
    float drawn = max(corner.radius, smallest_radius * pixel), reach = drawn + margin * pixel;
    // The inside of a tight turn stops at the turn's centre, or it would fold over into spikes.
    float turning = is_upright ? 0.0 : across * dot(as_seen(spine.bend, spine.centre), corner.right);
    if (turning * reach > dot(forward, forward)) across *= dot(forward, forward) / (turning * reach);

    corner.offset = (corner.right * across + corner.up * beyond) * reach;
    corner.place = vec4(across * reach, beyond * reach / drawn, drawn, along * number(REPEAT) - number(SLIDE));
    corner.colour = colour_of(row) * vec4(ramp(1, along), ramp(2, along), ramp(3, along), ramp(4, along));
    corner.colour.a *= corner.radius / drawn;
    return corner;
}
#endif

#ifdef TRAILS
// Place -1 is the particle itself, and 0 is the newest that it remembers.
vec3 remembered(int row, int place) {
    int start = place < 0 ? whole(AT_POSITION) : whole(AT_HISTORY) + 3 * whole(ROWS) * min(place, whole(POINTS) + 1);
    return vector_at(start + row, whole(ROWS));
}

// Corners lie evenly in time on a cubic through the remembered places, so they glide between ticks.
// Quad 0 rounds off the head.
Corner trail_corner(int row, int quad, vec2 side) {
    float along = max(float(quad) - max(side.y, 0.0), 0.0) / float(whole(QUADS_EACH) - 1);
    float age = column(AT_AGE, row), interval = number(INTERVAL);
    float since = clamp(age / interval - column(AT_TICKS, row), 0.0, 1.0);  // times are in intervals
    float shown = min(number(LENGTH), age) / interval, back = along * shown - since;

    int place = along == 0.0 ? -1 : int(floor(back));
    vec3 newer = remembered(row, place - 1), start = remembered(row, place);
    vec3 end = remembered(row, place + 1), older = remembered(row, place + 2);
    float span = place < 0 ? since : 1.0, part = place < 0 ? (back + since) / max(since, 1e-6) : back - float(place);
    vec3 start_slope = place < 0 ? end - start + (older - end) * (1.0 - since)
        : (end - newer) / (place == 0 ? 1.0 + since : 2.0);
    vec3 end_slope = (older - start) / (span + 1.0);

    vec3 chord = end - start, lean_in = start_slope * span - chord, lean_out = chord - end_slope * span;
    Spine spine;
    spine.centre = start + part * (chord + (1.0 - part) * mix(lean_in, lean_out, part));
    spine.forward = -mix(start_slope, end_slope, part);
    spine.bend = place < 0 ? vec3(0.0) : 2.0 * mix(chord - start_slope, end_slope - chord, part);
    spine.along = along;
    spine.widest = shown;  // a particle that hardly moves has a trail too short to be wide
    Corner corner = strip_corner(row, spine, side.x, float(quad == 0 && side.y > 0.0));
    corner.exists = quad > 0 || (whole(STYLE) & STYLE_TEXTURED) == 0;
    return corner;
}
#endif

#ifdef RIBBONS
// A quad runs from a row to the next, which is newer, if they are joined.
Corner ribbon_corner(int first, vec2 side) {
    bool exists = column(AT_JOINED, first) > 0.0;
    int row = first + int(exists && side.y > 0.0);
    int older = row - int(row > 0 && column(AT_JOINED, row - 1) > 0.0), newer = row + int(column(AT_JOINED, row));
    vec3 centre = three_columns(AT_POSITION, row);
    vec3 ahead = three_columns(AT_POSITION, newer) - centre, behind = centre - three_columns(AT_POSITION, older);
    float spacing = 0.5 * (length(ahead) + length(behind));
    ahead = unit_or(ahead, unit_or(behind, vec3(0.0)));
    behind = unit_or(behind, ahead);
    Spine spine = Spine(centre, 0.5 * (ahead + behind), (ahead - behind) / max(spacing, 1e-12), column(AT_ALONG, row), 1e12);
    Corner corner = strip_corner(row, spine, side.x, 0.0);
    corner.exists = exists;
    return corner;
}
#endif
