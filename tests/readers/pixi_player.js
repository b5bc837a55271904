// Plays an emitter's config in Pixi, and prints its particles at some frames.
// Standard input has {config, art, widths, frames, runs}; `art` is the textures of an older schema.
const { Container, Texture, BaseTexture } = require("pixi.js");
const { Emitter, upgradeConfig } = require("@pixi/particle-emitter");

const { config, art, widths, frames, runs } = JSON.parse(require("fs").readFileSync(0, "utf8"));
for (const [name, width] of Object.entries(widths)) {
  Texture.addToCache(new Texture(new BaseTexture(null, { width, height: width })), name);
}

let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;

const seen = frames.map(() => []);
for (let run = 0; run < runs; run++) {
  const stage = new Container();
  const emitter = new Emitter(stage, upgradeConfig(config, art));
  for (let frame = 1; frame <= Math.max(...frames); frame++) {
    emitter.update(1 / 60);
    for (const each of frames.includes(frame) ? stage.children : []) {
      const tint = [16, 8, 0].map((shift) => ((each.tint >> shift) & 255) / 255);
      const turn = [Math.cos(each.rotation), Math.sin(each.rotation)];
      seen[frames.indexOf(frame)].push([each.x, each.y, each.width, ...turn, ...tint, each.alpha]);
    }
  }
}
process.stdout.write(JSON.stringify(seen), () => process.exit());
