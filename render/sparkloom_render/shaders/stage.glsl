// The view.

uniform mat4 world_to_clip;
uniform vec2 picture_size;   // pixels
uniform float focal_length;  // the pixels that one metre covers where clip-space w is 1
uniform float pixel_scale;   // pixels drawn across each pixel that is shown
uniform vec3 eye, eye_right, eye_up, eye_back;
uniform bool orthographic;

const vec4 OUT_OF_SIGHT = vec4(2.0, 2.0, 2.0, 1.0);

// A corner of a quad, numbered as in a triangle strip from (-1, -1) to (1, 1).
vec2 quad_corner(int vertex) {
    return vec2(vertex & 1, (vertex >> 1) & 1) * 2.0 - 1.0;
}

vec2 pixels_to_device(vec2 pixels) {
    return 2.0 * pixels / picture_size;
}

float depth_of(vec3 point) {
    return dot(eye - point, eye_back);
}

vec3 towards_eye(vec3 point) {
    return orthographic ? eye_back : eye - point;
}

// In metres.
float pixel_at(vec3 point) {
    return max((world_to_clip * vec4(point, 1.0)).w, 1e-12) / focal_length;
}

// The vector in the picture's plane that looks the same as `vector` does at `point`.
vec3 as_seen(vec3 vector, vec3 point) {
    vec3 ray = towards_eye(point);
    float depth = dot(ray, eye_back);
    return (vector * depth - ray * dot(vector, eye_back)) / max(abs(depth), 1e-12);
}

vec3 unit_or(vec3 vector, vec3 fallback) {
    float square = dot(vector, vector);
    return square > 1e-24 ? vector * inversesqrt(square) : fallback;
}

// Some rotation that takes Y to a unit vector. It keeps X level.
mat3 frame_along(vec3 y) {
    vec3 x = unit_or(vec3(y.z, 0.0, -y.x), vec3(1.0, 0.0, 0.0));
    return mat3(x, y, cross(x, y));
}

mat2 turned(float degrees) {
    float angle = radians(mod(degrees, 360.0));
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}
