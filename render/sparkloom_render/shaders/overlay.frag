uniform sampler2D source;
out vec4 light;

void main() {
    light = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
}
