vec3 unit_or(vec3 vector, vec3 fallback) {
	float square = dot(vector, vector);
	return square > 1e-24 ? vector * inversesqrt(square) : fallback;
}

// Some rotation that takes Y to a unit vector. It keeps X level.
mat3 frame_along(vec3 y) {
	vec3 x = unit_or(vec3(y.z, 0.0, -y.x), vec3(1.0, 0.0, 0.0));
	return mat3(x, y, cross(x, y));
}
