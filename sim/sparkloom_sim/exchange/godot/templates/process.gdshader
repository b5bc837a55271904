// Made by Sparkloom. Godot's own emission and motion are not used: each slot keeps the effect's clock and
// births for itself. A child's slot replays each of its ancestors until the event that makes the next.
shader_type particles;
render_mode disable_force, disable_velocity;

uniform bool emitting = true;
$declarations

struct Look {
	vec3 position;
	vec3 velocity;
	vec4 colour;
	float size;
	float rotation;
	float age;
	float intensity;
	float tile;
	vec3 chance;
	vec3 scale;
	float variety;
};

struct Schedule {
	int id;  // of the next birth
	int serial;  // the same, but from zero on each loop
	float owed;  // the sum of the rate over the steps so far, less RATE for each birth
};

struct Birth {
	int id;  // below zero for none
	int serial;
	int order;  // within its burst
	float part;  // of the step that has passed
};

$geometry
vec4 fetch(sampler2D table, int texel) {
	return texelFetch(table, ivec2(texel & 1023, texel >> 10), 0);
}

void follow(inout Particle p, Particle child, int now, int left, bool dies, inout int generation, inout bool newborn) {
	if (left < 0) {
		p = child;
		p.its_id = child.its_serial & 16777215;
		p.its_birth_step = now;
		generation += 1;
		newborn = true;
	} else if (dies) {
		generation = -1;
	}
}

$maths
// Births take the places of the ring in turn.
void take(int count, float first, float gap, int place, inout Schedule schedule, inout Birth birth) {
	int wait = (place - schedule.id % RING + RING) % RING;
	if (wait < count && birth.id < 0) {
		birth = Birth(schedule.id + wait, schedule.serial + wait, wait, first + gap * float(wait));
	}
	schedule.id += count;
	schedule.serial += count;
}

void pour(float rate, float from, float to, int place, inout Schedule schedule, inout Birth birth) {
	float before = schedule.owed;
	float owed = before + rate * (to - from);
	int count = int(owed / RATE);
	float rest = owed - float(count) * RATE;
	count += rest >= RATE ? 1 : (rest < 0.0 ? -1 : 0);  // a graphics card's division is not exact
	schedule.owed = owed - float(count) * RATE;
	if (count > 0) {
		take(count, from + (RATE - before) / rate, RATE / rate, place, schedule, birth);
	}
}

float burst_time(int number) {
	float steps = START + float(number) * REPEAT;
	return abs(steps - round(steps)) < 1e-3 + 2e-7 * steps ? round(steps) : steps;
}

// The births of one step, in order of time. KNOTS are the steps, and parts of them, where the rate may turn.
void make_births(int now, int place, inout Schedule schedule, inout Birth birth) {
	float begin = float(now - 1);
	int number = int(max(begin - START, 0.0) / REPEAT);
	float from = 0.0;
	while (from < 1.0) {
		float to = 1.0;
		for (int knot = 0; knot < KNOT_COUNT; knot++) {
			to = KNOTS[knot].x == float(now) && KNOTS[knot].y > from ? min(to, KNOTS[knot].y) : to;
		}
		float middle = begin + 0.5 * (from + to);
		float rate = START < middle && middle < STOP ? rate_at(middle / RATE, now) : 0.0;
		rate = rate < 1e30 ? rate : 0.0;
		while (burst_time(number) - begin <= to) {
			float steps = burst_time(number);
			if (steps > begin && steps < STOP) {
				pour(rate, from, steps - begin, place, schedule, birth);
				from = steps - begin;
				take(int(max(burst_at(steps / RATE, number), 0.0)), from, 0.0, place, schedule, birth);
			}
			number += 1;
		}
		pour(rate, from, to, place, schedule, birth);
		from = to;
	}
}

Birth birth_on(int now, int place, inout Schedule schedule) {
	Birth birth = Birth(-1, 0, 0, 0.0);
	int within = PERIOD > 0 && now > 0 ? (now - 1) % max(PERIOD, 1) + 1 : now;
	make_births(within, place, schedule, birth);
	if (PERIOD > 0 && within == PERIOD) {  // the step that ends one loop holds the bursts that begin the next
		schedule.serial = 0;
		schedule.owed = 0.5 * RATE;
		make_births(0, place, schedule, birth);
	}
	return birth;
}

#ifdef TRAILS
// A slot holds every PIECES-th piece of its particle's path: the chord, the heading at each end, and the tail.
mat4 lengthened(mat4 piece, int own, Look before, Look after, bool newborn) {
	vec3 from = newborn ? after.position - after.velocity * after.age : before.position;
	float from_age = newborn ? 0.0 : before.age;
	vec4 heading = vec4(unit_or(after.position - from, unit_or(after.velocity, vec3(0.0, 1.0, 0.0))), 0.0);
	int newest = int(after.age / INTERVAL);
	mat4 result = piece;
	for (int tick = newborn ? 0 : int(from_age / INTERVAL) + 1; tick <= newest; tick++) {
		float part = (float(tick) * INTERVAL - from_age) / max(after.age - from_age, 1e-9);
		vec3 place = mix(from, after.position, clamp(part, 0.0, 1.0));
		if (tick % PIECES == own) {
			result[1] = heading;
			result[3] = vec4(place, 1.0);
		} else if ((tick + PIECES - 1) % PIECES == own) {
			result[0] = vec4(place - result[3].xyz, 0.0);
			result[2] = heading;
		}
	}
	if (newest % PIECES == own) {
		result[0] = vec4(after.position - result[3].xyz, 0.0);
		result[2] = heading;
	}
	return result;
}
#endif

#ifdef MESHES
mat3 axes_of(Look look) {
	float angle = radians(mod(look.rotation, 360.0));
	vec3 up = vec3(0.0, 1.0, 0.0);
	mat3 axes = mat3(vec3(cos(angle), 0.0, -sin(angle)), up, vec3(sin(angle), 0.0, cos(angle)));
#ifdef FACING_VELOCITY
	axes = frame_along(unit_or(look.velocity, up)) * axes;
#endif
#ifdef FACING_TUMBLE
	vec3 pole = unit_or(look.chance, up);
	axes = frame_along(pole) * axes * frame_along(unit_or(fract(look.chance * 57.0) - 0.5, pole));
#endif
	vec3 stretch = look.scale * exp2(look.variety * (2.0 * fract(look.chance * 131.0) - 1.0)) * max(look.size, 0.0);
	return mat3(axes[0] * stretch.x, axes[1] * stretch.y, axes[2] * stretch.z);
}
#endif

void process() {
	int slot = int(INDEX);
	bool is_fresh = VELOCITY.x == 0.0;  // Godot clears it on a restart
	int now = is_fresh ? -1 : floatBitsToInt(USERDATA1.x);
	float ahead = is_fresh ? -1.0 - OPENING : VELOCITY.x - 1.0 - DELTA * RATE;  // of the time shown, in steps
	int generation = is_fresh ? -1 : int(VELOCITY.y);
	int left = floatBitsToInt(USERDATA1.y);
	Schedule schedule = Schedule(floatBitsToInt(USERDATA1.z), floatBitsToInt(USERDATA1.w), VELOCITY.z);
	if (is_fresh) {
		schedule = Schedule(0, 0, 0.5 * RATE);
	}
	Particle p;
$load

	ahead = abs(ahead - round(ahead)) < 1e-4 ? round(ahead) : ahead;
	while (ahead < 0.0) {
		ahead += 1.0;
		now += 1;
#ifdef TRAILS
		Look before = look_of(p, now - 1, 0.0);
#endif
		Birth birth = birth_on(now, slot / SLOTS_EACH, schedule);
		bool newborn = birth.id >= 0 && emitting && now >= FIRST_NEEDED;
#ifdef CAPPED
		newborn = newborn && generation < 0;
#endif
		if (newborn) {
			generation = 0;
			p.its_id = birth.id;
			p.its_serial = birth.serial;
			p.its_birth_step = now;
			p.its_birth_lead = (1.0 - clamp(birth.part, 0.0, 1.0)) / RATE;
			place_on_site(p, birth.order);
		}
		advance(p, now, slot, left, generation, newborn);
#ifdef TRAILS
		if (generation == LAST_GENERATION) {
			TRANSFORM = lengthened(TRANSFORM, slot % PIECES, before, look_of(p, now, 0.0), newborn);
		}
#endif
	}

$store
	VELOCITY = vec3(ahead + 1.0, float(generation), schedule.owed);
	USERDATA1 = intBitsToFloat(ivec4(now, left, schedule.id, schedule.serial));

	// Between steps, a particle is drawn back along its velocity.
	COLOR = vec4(0.0);
	if (generation == LAST_GENERATION && float(now - ORIGIN) >= ahead) {
		Look look = look_of(p, now, ahead / RATE);
		COLOR = ahead > 0.0 && look.age <= 0.0 ? vec4(0.0) : look.colour;
#if defined(TRAILS)
		float age = look_of(p, now, 0.0).age;
		int newest = int(age / INTERVAL);
		float tick = float(newest - (newest + PIECES - slot % PIECES) % PIECES);
		vec2 ends = look.age - vec2(tick * INTERVAL, min((tick + 1.0) * INTERVAL, age));
		COLOR.a = tick < 0.0 ? 0.0 : COLOR.a;
		CUSTOM = vec4(ends / max(min(TRAIL_LENGTH, look.age), 1e-9), look.tile, look.intensity);
		TRANSFORM[1].xyz = unit_or(TRANSFORM[1].xyz, vec3(0.0, 1.0, 0.0)) * max(look.size, 1e-9);
		TRANSFORM[2].xyz = unit_or(TRANSFORM[2].xyz, vec3(0.0, 1.0, 0.0)) * max(look.size, 1e-9);
#else
		vec4 position = vec4(look.position - look.velocity * (ahead / RATE), 1.0);
#if defined(MESHES)
		mat3 axes = axes_of(look);
		CUSTOM = vec4(20.0 * look.chance * length(look.scale), look.intensity);
#else
		// What is carried as a vector turns and scales with the node.
		mat3 axes = mat3(vec3(max(look.size, 0.0), 0.0, 0.0), look.velocity, vec3(0.0, 0.0, 1.0));
		CUSTOM = vec4(mod(look.rotation, 360.0), look.age, look.tile, look.intensity);
#endif
		TRANSFORM = mat4(vec4(axes[0], 0.0), vec4(axes[1], 0.0), vec4(axes[2], 0.0), position);
#endif
	}
}
