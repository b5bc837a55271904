// Covers only the tiles that hold some liquid, each with one square point. Software drivers would otherwise
// run a whole shader for every empty pixel.

uniform sampler2D tiles;
uniform vec2 target_size;
uniform float tile_side;  // in the target's pixels

void main() {
    int columns = textureSize(tiles, 0).x;
    ivec2 tile = ivec2(gl_VertexID % columns, gl_VertexID / columns);
    vec2 centre = min((vec2(tile) + 0.5) * tile_side, target_size - 1.0);  // a point is clipped by its centre
    gl_Position = vec4(2.0 * centre / target_size - 1.0, texelFetch(tiles, tile, 0).r > 0.0 ? 0.0 : 2.0, 1.0);
    gl_PointSize = tile_side;
}
