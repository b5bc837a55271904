// The view, for vertex shaders.

uniform mat4 world_to_clip;
uniform vec2 picture_size;   // pixels
uniform float focal_length;  // the pixels that one metre covers, one metre from the eye

// This vertex of a four-vertex triangle strip, from (-1, -1) to (1, 1).
vec2 quad_corner() {
    return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
}

vec2 pixels_to_device(vec2 pixels) {
    return 2.0 * pixels / picture_size;
}
