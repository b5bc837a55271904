// A bright line with a dark edge on both sides, so that it shows on any picture.

const vec3 COLOUR = vec3(0.35, 1.0, 0.85);  // sRGB, since the ring goes over the developed picture

uniform float radius;

in vec2 offset;
out vec4 colour;

void main() {
    float away = abs(length(offset) - radius);
    float line = clamp(1.6 - away, 0.0, 1.0);
    float edge = clamp(3.1 - away, 0.0, 1.0) * 0.8;
    colour = vec4(COLOUR * line, max(line, edge));
}
