// Plays mesh particles from Sparkloom's vertex-animation textures.
shader_type spatial;
render_mode cull_disabled;

#include "slots.gdshader"

uniform float roughness : hint_range(0.0, 1.0) = 0.8;
uniform float glow = 0.0;

varying flat vec4 paint;

void vertex() {
    Particle particle = particle_at(UV);
    vec3 stretch = max(particle.detail.xyz, vec3(1e-6));
    VERTEX = particle.position + turned(VERTEX * stretch * particle.size, particle.turn);
    NORMAL = normalize(turned(NORMAL / stretch, particle.turn));
    paint = particle.colour;
}

void fragment() {
    if (paint.a <= fract(dot(floor(FRAGCOORD.xy), vec2(0.7549, 0.5698)))) {
        discard;
    }
    ALBEDO = paint.rgb;
    EMISSION = paint.rgb * glow;
    ROUGHNESS = roughness;
}
