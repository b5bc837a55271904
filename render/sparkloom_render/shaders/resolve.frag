// Averages the four samples of the solids, and keeps their depths so that particles meet smooth edges.

uniform sampler2DMS source, source_depths;
uniform vec4 depth_to_metres;  // (x d + y) / (z d + w)

layout(location = 0) out vec4 light;
layout(location = 1) out vec4 depths;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    light = 0.25 * (texelFetch(source, pixel, 0) + texelFetch(source, pixel, 1)
        + texelFetch(source, pixel, 2) + texelFetch(source, pixel, 3));
    vec4 stored = vec4(texelFetch(source_depths, pixel, 0).r, texelFetch(source_depths, pixel, 1).r,
        texelFetch(source_depths, pixel, 2).r, texelFetch(source_depths, pixel, 3).r);
    vec4 scale = depth_to_metres;
    depths = (scale.x * stored + scale.y) / max(scale.z * stored + scale.w, 1e-12);
}
