// Renderers with one quad for each particle.

#ifdef ORIENTED
void orient(inout Corner corner, int row) {
    vec3 axis = unit_or(vector(AXIS), vec3(0.0, 1.0, 0.0));
    if (whole(FACING) == FACING_VELOCITY) {
        corner.up = unit_or(as_seen(three_columns(AT_VELOCITY, row), corner.centre), eye_up);
        corner.right = cross(corner.up, eye_back);
    } else if (whole(FACING) == FACING_AXIS) {
        corner.right = frame_along(axis)[0];
        corner.up = cross(axis, corner.right);
    } else if (whole(FACING) == FACING_UPRIGHT) {
        corner.up = axis;
        corner.right = unit_or(cross(axis, towards_eye(corner.centre)), eye_right);
    }
}
#endif

#ifdef SPRITES
Corner sprite_corner(int row, vec2 side) {
    Corner corner;
    corner.centre = three_columns(AT_POSITION, row);
    corner.right = eye_right;
    corner.up = eye_up;
#ifdef ORIENTED
    orient(corner, row);
#endif
    mat2x3 axes = mat2x3(corner.right, corner.up) * turned(column(AT_ROTATION, row));
    corner.right = axes[0];
    corner.up = axes[1];

    float pixel = pixel_at(corner.centre);
    corner.radius = radius_of(row, pixel);
    vec2 extent = corner.radius * vec2(1.0, number(ASPECT)), drawn = max(extent, smallest_radius * pixel);
    vec2 place = side * (1.0 + margin * pixel / drawn), kept = extent / drawn;
    corner.offset = axes * (place * drawn - 2.0 * extent * vec2(number(PIVOT_X), number(PIVOT_Y)));
    corner.place = vec4(place, 1.0, 0.5 - 0.5 * place.y);
    corner.colour = colour_of(row);
    corner.colour.a *= kept.x * kept.y;
    corner.exists = corner.colour.a > 0.0;
    return corner;
}
#endif

#ifdef STREAKS
Corner streak_corner(int row, vec2 side) {
    vec3 position = three_columns(AT_POSITION, row), velocity = three_columns(AT_VELOCITY, row);
    float ahead = number(SHUTTER) * number(LEAD);
    float behind = min(number(SHUTTER) - ahead, column(AT_AGE, row));  // never from before its birth
    vec3 head = position + velocity * ahead, tail = position - velocity * behind;
    vec3 middle = 0.5 * (head + tail), path = as_seen(head - tail, middle);

    Corner corner;
    corner.centre = side.y > 0.0 ? head : tail;
    corner.up = unit_or(path, eye_up);
    corner.right = cross(corner.up, eye_back);

    float pixel = max(pixel_at(head), pixel_at(tail)), half_length = 0.5 * length(path);
    corner.radius = radius_of(row, pixel);
    float drawn = max(corner.radius, smallest_radius * pixel);
    vec2 place = side * (1.0 + margin * pixel / vec2(drawn, drawn + half_length));
    float own_pixel = pixel_at(corner.centre);
    float own = max(radius_of(row, own_pixel), smallest_radius * own_pixel);
    corner.offset = (corner.right * side.x + corner.up * side.y) * (own + margin * own_pixel);
    corner.place = vec4(place, 1.0, 0.5 - 0.5 * place.y);
    corner.colour = colour_of(row);
    corner.colour.a *= corner.radius / drawn * (corner.radius + half_length) / (drawn + half_length);
    corner.exists = corner.colour.a > 0.0;
    streak = vec2(half_length / drawn, number(FADE));
    return corner;
}
#endif
